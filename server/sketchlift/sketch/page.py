"""Any drawing as a page of subjects."""

from pathlib import Path

from PIL import Image

from ..wire.data import Drawing, Options, Strokes
from .decode import opened
from .image_page import ImagePage
from .stroke_page import StrokePage
from .subject import Subject


def read_page(drawing: Drawing, options: Options, weights: Path | None = None) -> ImagePage | StrokePage:
    return page_in(opened(drawing, options.page), options, weights)


def page_in(source: Strokes | Image.Image, options: Options, weights: Path | None) -> ImagePage | StrokePage:
    return StrokePage(source, options, weights) if isinstance(source, Strokes) else ImagePage(source, options, weights)


def subject_of(drawing: Drawing | Subject, options: Options, weights: Path | None = None) -> Subject:
    """All that is taken from a drawing, as one thing."""
    return drawing if isinstance(drawing, Subject) else read_page(drawing, options, weights).whole()
