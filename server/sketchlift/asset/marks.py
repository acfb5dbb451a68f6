"""Telling the patches of paint that go right round a thing from marks on one side of it, such as eyes and doors."""

import cv2
import numpy as np

_ALIKE, _DARK = 26, 90  # Of 255, in any channel.
_SMALL, _MIDDLING = 0.04, 0.17  # As shares of the area.
_THIN, _BROADEST_OUTLINE, _SHORTEST_BAND = 0.028, 0.16, 0.4  # On the canvas.
_EYES = (0.02, 0.45)  # Likewise, the narrowest and the widest.


def hosts(patches: np.ndarray, colours: np.ndarray, turning: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each patch, the number of the coat that it is in or on; whether it is a mark; and whether that coat is small.

    `patches` is a square raster of the canvas that indexes the (P, 3) `colours`, with -1 outside the thing.
    `turning` is where its surface turns away from the viewer.
    """
    count, pixel, padded = len(colours), 2 / len(patches), np.pad(patches, 1, constant_values=-1) % (len(colours) + 1)
    borders: np.ndarray = np.zeros((count + 1) ** 2)
    for a, b in ((padded[1:], padded[:-1]), (padded[:, 1:], padded[:, :-1])):
        differ = a != b
        borders += pixel * np.bincount(a[differ] * (count + 1) + b[differ], minlength=len(borders))
    borders = borders.reshape(count + 1, -1)
    borders = borders + borders.T
    areas = pixel**2 * np.bincount(padded.ravel(), minlength=count + 1)[:count]
    host, is_mark, whole = np.arange(count), np.zeros(count, bool), areas.sum()
    # Each patch's leftmost and rightmost pixel, as twice its column plus whether the surface turns there.
    rows, columns = np.nonzero(np.diff(padded[1:-1], axis=1))
    ends = np.full((count + 1, 2), -1)
    for side, (owner, column) in enumerate(
        [(padded[rows + 1, columns + 1], len(patches) - columns), (padded[rows + 1, columns], columns)]
    ):
        np.maximum.at(ends[:, side], owner, 2 * column + turning[rows, columns.clip(max=len(patches) - 1)])

    def width(patch: int) -> float:
        return float((ends[patch] // 2).sum() - len(patches)) * pixel

    def goes_round(patch: int) -> bool:
        is_long = width(patch) > _SHORTEST_BAND and width(patch) ** 2 > 3.5 * areas[patch]
        return bool(is_long and (ends[patch] % 2).all() and borders[patch, -1] < 0.25 * borders[patch].sum())

    def join(patch: int, other: int, as_mark: bool) -> None:
        is_mark[host == patch] |= as_mark
        host[host == patch] = other
        ends[other] = np.maximum(ends[other], ends[patch])
        borders[other] += borders[patch]
        borders[:, other] += borders[:, patch]
        borders[patch] = borders[:, patch] = borders[other, other] = 0
        areas[other], areas[patch] = areas[other] + areas[patch], 0

    def join_alike() -> None:
        for patch in np.argsort(areas):
            if areas[patch]:
                shared = borders[patch, :count] * (np.abs(colours - colours[patch]).max(1) < _ALIKE)
                if shared.any():
                    join(patch, int(shared.argmax()), False)

    join_alike()
    # An outline that is too broad to pass for a line is a dark, narrow patch along much of the edge.
    outline = int(borders[-1, :count].argmax())
    is_narrow = 2 * areas[outline] < _BROADEST_OUTLINE * borders[outline].sum() and areas[outline] < whole / 2
    if (
        is_narrow
        and colours[outline].max() < _DARK
        and borders[-1, outline] > 0.6 * borders[-1].sum()
        and borders[outline, :count].sum() > 0.6 * borders[-1, outline]
    ):
        join(outline, int(borders[outline, :count].argmax()), True)
    for _ in range(3):
        for patch in np.argsort(areas):
            other = _lain_on(borders[patch], areas, patch, whole) if areas[patch] else None
            if other is not None and not goes_round(patch):
                join(patch, other, True)
        join_alike()
    is_small = (areas[host] < _SMALL * whole) & ~np.array([goes_round(each) for each in host.tolist()])
    return np.unique(host, return_inverse=True)[1], is_mark, is_small


def _lain_on(borders: np.ndarray, areas: np.ndarray, patch: int, whole: float) -> int | None:
    """The patch on which this one is a mark. `borders` are its lengths along each patch, and last along the outside."""
    length = borders.sum()
    if not borders[:-1].any():
        return None
    other, rim = int(borders[:-1].argmax()), borders[-1] / length
    share, second = borders[other] / length, np.sort(borders[:-1])[-2] / length
    if areas[other] < 0.4 * areas[patch]:  # A narrow ring is not what the thing inside it is made of.
        return None
    is_band = rim > 0.02 and second > 0.3 and areas[patch] < _SMALL * whole
    surrounded = share > 0.6
    small = areas[patch] < (_MIDDLING if rim < 0.2 else _SMALL) * whole and rim < 0.4 and not is_band
    sliver = 2 * areas[patch] / length < _THIN and share > 0.3 and not is_band
    return other if surrounded or small or sliver else None


def has_eyes(marks: np.ndarray) -> bool:
    """Whether a square bool raster has two like, roundish marks side by side, and not a whole pattern of them."""
    boxes = np.array(
        [
            cv2.boundingRect(each)
            for each in cv2.findContours(marks.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        ]
    )
    boxes = boxes.reshape(-1, 4) * (2 / len(marks))
    sizes = boxes[:, 2:].max(1)
    roundish = (sizes > _EYES[0]) & (sizes < _EYES[1]) & (boxes[:, 2:].min(1) > 0.45 * sizes)
    (x, y), sizes = (boxes[roundish, :2] + boxes[roundish, 2:] / 2)[:200].T, sizes[roundish][:200]
    across, up = x[:, None] - x, np.abs(y[:, None] - y)
    alike = np.maximum(sizes[:, None] / sizes, sizes / sizes[:, None]) < 1.5
    pairs = alike & (across > 0.7 * sizes) & (across < 6 * sizes) & (up < 0.7 * across)
    return bool((pairs.any(1) & (alike.sum(1) <= 6)).any())
