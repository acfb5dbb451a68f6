"""`sketchlift evaluate`: reconstruct every case, score it, and sum up by category."""

import io
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from sketchlift.files import write_atomically
from sketchlift.pipeline import lift
from sketchlift.surface.preview import picture
from sketchlift.views.reading import loaded_network
from sketchlift.wire.data import Mesh, Options
from sketchlift.wire.errors import InputError

from .cases import Case, list_cases
from .metrics import NO_FIT, WORST, against_ink, against_truth, soundness

_TILE, _ACROSS, _MOST_ON_SHEET = 128, 3, 63


def evaluate(
    folder: Path, style: str, side: bool, limit: int | None, sheet: Path | None, options: Options, weights: Path | None
) -> dict[str, dict[str, float]]:
    """Mean figures for each category and for "all"; `n` counts the cases."""
    cases = _spread(list_cases(folder, style, side), limit)
    on_sheet = _spread(list(range(len(cases))), _MOST_ON_SHEET) if sheet else []
    loaded_network(weights)
    groups, strips = defaultdict(list), []
    for number, load in enumerate(tqdm(cases, unit="case", disable=None)):
        case = load()
        try:
            mesh = lift(case.drawing, case.side, options, weights).mesh
        except InputError as error:
            tqdm.write(f"Case {number + 1} gets the worst score: {error}", sys.stderr)
            groups[case.category].append((WORST if case.truth else {}) | NO_FIT | {"closed": 0.0, "whole": 0.0})
            continue
        groups[case.category].append(score(case, mesh))
        if number in on_sheet:
            strips.append(_strip(case, mesh))
    if sheet and strips:
        strips += [np.full_like(strips[0], 255)] * (-len(strips) % _ACROSS)
        pixels = np.vstack([np.hstack(strips[i : i + _ACROSS]) for i in range(0, len(strips), _ACROSS)])
        Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
        write_atomically(sheet, png.getvalue())
    everything = dict(sorted(groups.items())) | {"all": [row for rows in groups.values() for row in rows]}
    return {
        name: {"n": len(rows)} | {key: round(float(np.mean([row[key] for row in rows])), 4) for key in rows[0]}
        for name, rows in everything.items()
    }


def score(case: Case, mesh: Mesh) -> dict[str, float]:
    distances = against_truth(mesh, case.truth) if case.truth else {}
    return distances | against_ink(mesh, case.drawing[::-1] < 128) | soundness(mesh)


def table(means: dict[str, dict[str, float]]) -> str:
    lines = [" " * 12 + "".join(f"{key:>10}" for key in means["all"])]
    lines += [f"{name:12}" + "".join(f"{value:10.4g}" for value in row.values()) for name, row in means.items()]
    return "\n".join(lines)


def _spread(items: list, most: int | None) -> list:
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most or len(items), len(items))).astype(int)]


def _strip(case: Case, mesh: Mesh) -> np.ndarray:
    drawing = Image.fromarray(case.drawing).convert("RGB").resize((_TILE, _TILE), Image.Resampling.LANCZOS)
    return np.hstack([drawing, picture(mesh, size=_TILE)])
