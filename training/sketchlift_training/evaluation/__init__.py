"""`sketchlift evaluate`: score every case, and sum up by category."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sketchlift.asset.export import png
from sketchlift.networks.device import on_device
from sketchlift.operations import load_all
from sketchlift.wire.data import Options
from sketchlift.wire.errors import InputError
from sketchlift.wire.files import write_atomically

from ..drawing.people import read_drawings
from ..report import tiled
from .cases import list_cases
from .meshes import score_mesh
from .parts import score_parts

_ACROSS, _MOST_ON_SHEET = 3, 63


def evaluate(
    folder: Path,
    style: str,
    others: list[str] | None,
    limit: int | None,
    sheet: Path | None,
    options: Options,
    weights: Path | None,
) -> dict[str, dict[str, float]]:
    """Mean figures for each category and for "all"; `n` counts the cases."""
    load_all(weights, options.device)
    by_parts = any(folder.glob("*.ndjson.gz"))
    if by_parts:
        scorers = [partial(score_parts, drawing) for drawing in read_drawings(folder, "dev") if drawing.parts]
    else:
        scorers = [partial(score_mesh, case) for case in list_cases(folder, style, others or ())]
    if not scorers:
        raise InputError(f"{folder} holds no dev rows with part labels.")
    scorers = [scorers[i] for i in _spread(len(scorers), limit or len(scorers))]
    on_sheet = _spread(len(scorers), _MOST_ON_SHEET) if sheet else []

    groups, pictures = defaultdict(list), []
    for number, scorer in enumerate(tqdm(scorers, unit="case", disable=None)):
        category, figures, picture = on_device(options.device, partial(scorer, options, weights))
        groups[category].append(figures)
        if number in on_sheet:
            pictures.append(picture())
    if sheet:
        write_atomically(sheet, png(tiled(pictures, _ACROSS * (1 + by_parts))))

    means = {name: _means(rows) | {"n": len(rows)} for name, rows in sorted(groups.items())}
    # As in the literature, each category counts equally in a segmentation's score, and each case in a mesh's.
    overall = list(means.values()) if by_parts else [row for rows in groups.values() for row in rows]
    return means | {"all": _means(overall) | {"n": len(scorers)}}


def table(means: dict[str, dict[str, float]]) -> str:
    lines = [" " * 12 + "".join(f"{key:>10}" for key in means["all"])]
    lines += [
        f"{name:12}" + "".join(f"{row.get(key, np.nan):10.4g}" for key in means["all"]) for name, row in means.items()
    ]
    return "\n".join(lines)


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    """A case for which a figure is NaN does not count toward it, and a figure that no case has is left out."""
    keys = dict.fromkeys(key for row in rows for key in row)
    known = {key: [row[key] for row in rows if not np.isnan(row.get(key, np.nan))] for key in keys}
    return {key: round(float(np.mean(values)), 4) for key, values in known.items() if values}


def _spread(count: int, most: int) -> list[int]:
    return np.linspace(0, count - 1, min(most, count)).astype(int).tolist()
