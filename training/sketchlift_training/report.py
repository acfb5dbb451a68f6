"""What a run leaves to look at: a loss table, loss curves and a contact sheet."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image
from torch import Tensor

from sketchlift.views.network import Prediction

from .drawing import targets as T


def log_losses(folder: Path, samples: int, terms: dict[str, float]) -> None:
    path = folder / "losses.csv"
    header = [] if path.exists() else [["samples", *terms]]
    with path.open("a", newline="") as file:
        csv.writer(file).writerows([*header, [samples, *(f"{value:.4f}" for value in terms.values())]])


def plot_losses(folder: Path) -> None:
    from matplotlib.figure import Figure

    table = np.atleast_1d(np.genfromtxt(folder / "losses.csv", delimiter=",", names=True))
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for name in (table.dtype.names or ())[1:]:
        axes.plot(table["samples"], table[name], label=name)
    axes.set(xlabel="samples", ylabel="weighted loss", yscale="log")
    figure.legend(loc="outside right upper")
    figure.savefig(folder / "losses.png")


def contact_sheet(path: Path, batch: dict[str, Tensor], out: Prediction) -> None:
    """For each sample: the ink, then true and predicted normals, depth, and the depth of the second layer."""
    maps, mask = batch["maps"].cpu().numpy(), (out.mask > 0).cpu().numpy()
    ink = 1 - batch["ink"].cpu().numpy()[:, :, ::2] * 0.5 - batch["ink"].cpu().numpy()[:, :, 1::2] * 0.5
    front, normal, far, layered = (
        m.detach().cpu().numpy() for m in (out.front, out.front_normal, out.far_front, out.layered > 0)
    )
    columns = [
        np.minimum(ink[..., ::2], ink[..., 1::2]),
        np.where(maps[:, [T.HIT]], maps[:, T.FRONT_NORMAL] / 2 + 0.5, 1),
        np.where(mask, normal / 2 + 0.5, 1),
        np.where(maps[:, [T.HIT]], maps[:, [T.FRONT]] / 2 + 0.45, 1),
        np.where(mask, front / 2 + 0.45, 1),
        np.where(maps[:, [T.LAYERED]], maps[:, [T.FAR_FRONT]] / 2 + 0.45, 1),
        np.where(mask & layered, far / 2 + 0.45, 1),
    ]
    strips = np.concatenate([np.broadcast_to(column, normal.shape) for column in columns], 3)[:24, :, ::-1]
    strips = np.concatenate([strips, np.ones_like(strips[: len(strips) % 2])])
    sheet = np.concatenate([np.concatenate(list(half), 1) for half in np.split(strips, 2)], 2)
    Image.fromarray((255 * sheet.clip(0, 1)).astype(np.uint8).transpose(1, 2, 0)).save(path)
