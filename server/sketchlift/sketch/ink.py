"""Finding the ink in an image, and taking the pen's width off it."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image
from skimage.morphology import reconstruction, skeletonize

from ..geometry.planes import averaged, closed, grown, labelled, shrunk
from ..wire.data import Options
from ..wire.errors import InputError
from .strays import stray_marks

_SEARCH_SIZE = 512
_TRACE_SIZE = 512
_SMALLEST = 11  # Pixels of the image.
_BLANK = "The image is blank: it has no lines."
_FAINTEST = 14  # Of 255.
_WIDEST_PEN = 25  # In the close-up's pixels. Wider ink is a fill.
_BROAD_PEN = 4  # Half of its width, likewise.
_UNPADDED = np.s_[_WIDEST_PEN:-_WIDEST_PEN, _WIDEST_PEN:-_WIDEST_PEN]


@dataclass(frozen=True)
class Paper:
    """What the `box` of an image would look like with nothing drawn on it.

    `values` are small (channels, rows, columns) float32, inverted if it is `dark`. `backing` goes behind transparency.
    """

    values: np.ndarray
    box: tuple[int, int, int, int]
    dark: bool
    backing: int


def centre_lines(image: Image.Image, options: Options) -> tuple[np.ndarray, Paper]:
    """(N, 2) points on the middle of the image's lines, in the sketch frame. Its mode is L, RGB or RGBA."""
    box = crop_box(image, options.crop)
    kept = image if box == (0, 0, *image.size) else image.crop(box)
    pixels, page = _line_pixels(kept, 4 ** (1 - 2 * options.sensitivity))
    points = (pixels + box[:2] - np.array(image.size) / 2) * [1, -1] / max(image.size)
    return points, Paper(page.paper, box, page.dark, page.backing)


def crop_box(image: Image.Image, crop: tuple[float, ...]) -> tuple[int, int, int, int]:
    """Left, top, right and bottom in pixels, at least one apart."""
    left, top = (min(int(share * size), size - 1) for share, size in zip(crop[:2], image.size))
    right, bottom = (round((1 - share) * size) for share, size in zip(crop[2:], image.size))
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _line_pixels(image: Image.Image, strictness: float) -> tuple[np.ndarray, "_Page"]:
    """(N, 2) columns and rows. `strictness` scales how far a mark must stand out from the paper."""
    # First the whole page, coarsely; then the drawing alone at a fixed size, however small it is on the page.
    step = -(-max(image.size) // _SEARCH_SIZE)
    page = _Page(image.reduce(step), strictness)
    rows, columns = np.flatnonzero(page.ink.any(1)), np.flatnonzero(page.ink.any(0))
    low = np.maximum((np.array([columns.min(), rows.min()]) - 3) * step, 0)
    high = np.minimum((np.array([columns.max(), rows.max()]) + 4) * step, image.size)
    size = np.maximum(np.round((high - low) * _TRACE_SIZE / (high - low).max()), 1).astype(int)
    box = np.concatenate([low, high])
    close_up = image.resize(tuple(size), Image.Resampling.BILINEAR, tuple(box), reducing_gap=2)
    pixels = np.column_stack(np.divmod(np.flatnonzero(page.lines_in(close_up, box / step)), size[0])[::-1]) + 0.5
    if not len(pixels) and max(np.ptp(rows), np.ptp(columns)) > _SMALLEST:
        raise InputError(_BLANK)
    if not len(pixels) or np.ptp(pixels, axis=0).max() * (high - low).max() / _TRACE_SIZE < _SMALLEST:
        raise InputError("The drawing is only a dot.")
    return low + pixels * (high - low) / size, page


class _Page:
    """What bare paper looks like at each spot, light or dark, shadows included; and the `ink` that stands out."""

    def __init__(self, image: Image.Image, strictness: float) -> None:
        self.backing, self.strictness = _backing(image), strictness
        values = self._flattened(image)
        self.dark = _lines_are_light(values.sum(0) / len(values))
        values = 255 - values if self.dark else values
        self.paper = np.stack([_paper(channel) for channel in values])
        contrast = (self.paper - values).max(0)
        self.ink = _without_clutter(_stands_out(contrast, strictness), photo=np.ptp(self.paper[0]) > 0)
        if not self.ink.any():
            raise InputError(_BLANK)
        self.ink = _without_strays(self.ink)

    def lines_in(self, close_up: Image.Image, box: np.ndarray) -> np.ndarray:
        """Centre lines, one pixel wide, in a closer look at `box`, which is in the page's pixels."""
        box = np.minimum(box, np.tile(self.ink.shape[::-1], 2))

        def zoomed(plane: np.ndarray) -> np.ndarray:
            scale = (box[2:] - box[:2]) / close_up.size
            matrix = np.column_stack([np.diag(scale), box[:2] + scale / 2 - 0.5])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(plane, matrix, close_up.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

        values = self._flattened(close_up)
        values = 255 - values if self.dark else values
        within = zoomed(grown(self.ink.view(np.uint8) * 255, 5)) > 0
        # Lines are what is darker than the colour around them, whether that is the paper or a fill.
        broad = np.stack([closed(np.pad(plane, _WIDEST_PEN, "edge"), _WIDEST_PEN)[_UNPADDED] for plane in values])
        lines = _stands_out((broad - values).max(0) * within, self.strictness)
        filled = (
            (np.stack([zoomed(plane) for plane in self.paper]) - broad).max(0) > 2 * _FAINTEST * self.strictness
        ) & within
        if not filled.any():
            return _without_pen(lines)
        # A fill's edge counts where no line runs along it.
        step = np.max([grown(plane, 3) - shrunk(plane, 3) for plane in broad], 0)
        edges = (step > 1.5 * _FAINTEST) & (step >= 0.6 * grown(step, 5))
        edges &= grown(filled, 5) & ~grown(lines, 7)
        return _without_pen(lines) | skeletonize(edges)

    def _flattened(self, image: Image.Image) -> np.ndarray:
        """(channels, rows, columns) float32."""
        values = np.atleast_3d(np.asarray(image, np.float32)).transpose(2, 0, 1)
        return values[:3] + (self.backing - values[:3]) * (1 - values[3] / 255) if image.mode == "RGBA" else values


def _backing(image: Image.Image) -> int:
    """What to put behind transparency: white, unless all that is drawn is nearly white."""
    if image.mode != "RGBA":
        return 255
    values = np.asarray(image)
    drawn = values[values[..., 3] > 0.3 * values[..., 3].max(), :3]
    return 0 if len(drawn) and drawn.min() > 200 else 255


def _lines_are_light(grey: np.ndarray) -> bool:
    """Dark paper is told by the page's edge; it must also have something lighter on it."""
    edge = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    paper = np.median(grey[::3, ::3])
    paper = edge if abs(edge - paper) < 60 or edge > paper else paper
    return bool(grey.max() - paper > 1.5 * (paper - grey.min()) and paper < 150)


def _paper(channel: np.ndarray) -> np.ndarray:
    """A page made on a computer has one colour around the drawing. A photo's is what is left with thin marks gone."""
    edge = np.concatenate([channel[0], channel[-1], channel[:, 0], channel[:, -1]])
    level = np.median(edge)
    if np.mean(np.abs(edge - level) <= 2) > 0.7 and level >= np.median(channel[::3, ::3]) - 2:
        return np.full_like(channel, level)
    reach = max(channel.shape) // 16 | 1
    bare = closed(np.maximum(averaged(channel, 3), channel - 6), reach)
    # A dark area with paper all around it is paint. Shadows reach in from the border.
    coarse = bare[::8, ::8]
    flood = np.pad(np.full_like(coarse, 255)[1:-1, 1:-1], 1) if min(coarse.shape) > 2 else coarse
    depth = reconstruction(np.maximum(flood, coarse), coarse, "erosion") - coarse
    depth = np.kron(grown(coarse + depth, 3) * grown(depth > 3 * _FAINTEST, 3), np.ones((8, 8)))
    return np.maximum(bare, depth[: len(bare), : bare.shape[1]]).astype(np.float32)


def _stands_out(contrast: np.ndarray, strictness: float) -> np.ndarray:
    """Marks that are strong somewhere, each cut at half of its own darkness so that faint ones stay whole."""
    faintest = _FAINTEST * strictness
    marked = contrast[contrast > faintest]
    if not len(marked):
        return contrast > faintest
    strong = np.percentile(marked, 97) * min(strictness, 1 + 0.4 * np.log2(max(strictness, 1)))
    marks = contrast > np.maximum(grown(contrast, 9) / 2, max(faintest, 0.15 * strong))
    labels, count = labelled(marks, 8)
    keep = np.zeros(count + 1, bool)
    keep[labels[marks & (contrast >= 0.4 * strong)]] = True
    return keep.take(labels)


def _without_clutter(ink: np.ndarray, photo: bool) -> np.ndarray:
    """Drop dust well apart from the drawing and, in a photo, what reaches in from the border, such as a table."""
    labels, count = labelled(grown(ink, 15))
    amounts = np.bincount(labels[ink], minlength=count + 1)
    if not photo:
        return ink & (amounts >= min(4, amounts.max())).take(labels)
    central = np.outer(*(np.hanning(n + 2)[1:-1] for n in ink.shape))
    keep = amounts >= 0.012 * amounts.max()
    keep[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    keep[np.bincount(labels[ink], central[ink], count + 1).argmax()] = True
    return ink & keep.take(labels)


def _without_strays(ink: np.ndarray) -> np.ndarray:
    kept = ink.astype(np.uint8)
    marks = cv2.findContours(kept, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = np.array([cv2.boundingRect(mark) for mark in marks])
    for stray in np.flatnonzero(stray_marks(boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - 1)):
        cv2.drawContours(kept, [marks[stray]], 0, (0,), cv2.FILLED)
    return kept.view(bool)


def _without_pen(ink: np.ndarray) -> np.ndarray:
    """Undo the pen: thin lines give their middle, and lines that have merged give the path around their core."""
    middle, inside, pen = _measured(ink)
    if pen >= _BROAD_PEN:  # It leaves pinholes, and the middle would go round each one.
        gaps = labelled(~ink)[0]
        pinholes = (np.bincount(gaps.ravel()) < pen**2 / 2).take(gaps) & ~ink
        if pinholes.any():
            middle, inside, pen = _measured(ink | pinholes)
    core = grown(inside > 1.3 * pen + 0.8, 2 * int(0.3 * pen + 1.8) + 1) & (inside >= pen)
    rim = core & ~shrunk(np.pad(core, 1), 3)[1:-1, 1:-1]
    return rim | (middle & ~core)


def _measured(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The skeleton, how deep in the ink each pixel is, and half of the pen's width."""
    middle = skeletonize(ink)
    inside = cv2.distanceTransform(np.pad(ink, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    return middle, inside, float(np.percentile(inside[middle], 40)) if ink.any() else 1
