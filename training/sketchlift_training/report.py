"""What a run leaves to look at: a loss table, loss curves and a contact sheet."""

import csv
from pathlib import Path

import numpy as np
import torch
from PIL import Image


def log_losses(path: Path, samples: int, terms: dict[str, float]) -> None:
    header = [] if path.exists() else [["samples", *terms]]
    with path.open("a", newline="") as file:
        csv.writer(file).writerows([*header, [samples, *(f"{value:.4f}" for value in terms.values())]])


def plot_losses(path: Path) -> None:
    """The table at `path`, as a picture beside it."""
    from matplotlib.figure import Figure

    table = np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for name in (table.dtype.names or ())[1:]:
        axes.plot(table["samples"], table[name], label=name)
    axes.set(xlabel="samples", ylabel="weighted loss", yscale="log")
    figure.legend(loc="outside right upper")
    figure.savefig(path.with_suffix(".png"))


def strips(columns: list[torch.Tensor], across: int) -> Image.Image:
    """(B, 1 or 3, R, C) values from 0 to 1, side by side for each of the first samples."""
    rows = torch.cat([column.expand(-1, 3, -1, -1) for column in columns], 3)[:24].flip(2).permute(0, 2, 3, 1)
    return tiled([Image.fromarray(row) for row in (255 * rows.clip(0, 1)).byte().cpu().numpy()], across)


def tiled(pictures: list[Image.Image], across: int) -> Image.Image:
    """Pictures of one size, in rows."""
    width, height = pictures[0].size
    sheet = Image.new("RGB", (across * width, -(-len(pictures) // across) * height), "white")
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (number % across * width, number // across * height))
    return sheet
