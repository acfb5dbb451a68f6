"""The panel's picture of what is taken from a page."""

import contextlib
from collections.abc import Hashable
from dataclasses import replace

import bpy
import bpy.utils.previews
import numpy as np

from ..link import data, errors
from ..reading import images
from ..reading.capture import Capture
from ..reading.sources import image_of
from ..status import redraw
from ..steps import Routine, Runner
from . import subjects
from .asking import ask


class InkPicture:
    """Made only while the panel asks for it. `problem` says why there is none."""

    def __init__(self) -> None:
        self._previews = bpy.utils.previews.new()
        self.preview, self.problem = self._previews.new("ink"), ""
        self.wanted = False
        self._showing: Hashable = None
        self._runner: Runner[None] | None = None

    @property
    def busy(self) -> bool:
        return self._runner is not None

    def icon(self) -> int:
        self.wanted = True
        return self.preview.icon_id

    def refresh(self) -> None:
        self._showing = None

    def advance(self, source: bpy.types.ID | None) -> None:
        try:
            image, page = image_of(source), subjects.latest(source)
            if self.wanted and source and (image or page):
                self.wanted, options = False, subjects.of_page(bpy.context.scene.sketchlift.options())
                drawing = (image.session_uid, image.filepath) if image else page and id(page.capture.drawing)
                shown = (source.session_uid, drawing, options, source.sketchlift_hints.overruled)
                if shown != self._showing:
                    self.stop()
                    self._showing, self._runner = shown, Runner(self._make(source, options))
            if self._runner and self._runner.advance():
                self._runner = None
        except errors.SketchliftError as error:
            self._runner = None
            if str(error) != self.problem:
                self.problem = str(error)
                redraw()

    def stop(self) -> None:
        if self._runner:
            self._runner.close()
        self._runner = self._showing = None

    def close(self) -> None:
        self.stop()
        bpy.utils.previews.remove(self._previews)

    def _make(self, source: bpy.types.ID, options: data.Options) -> Routine[None]:
        uid, overruled, page = source.session_uid, source.sketchlift_hints.overruled, subjects.latest(source)
        if image := image_of(source):
            capture = Capture(uid, "", (yield from images.content(image, image != source)), np.eye(4), np.eye(4))
        elif page:
            capture = page.capture
        with contextlib.suppress(errors.InputError):  # A blank image is shown all the same.
            options = (yield from subjects.read(replace(capture, overruled=overruled), options)).options
        picture = yield from ask(data.Request("ink", capture.drawing, options=options))
        self.preview.image_size, self.problem = picture.pixels.shape[1::-1], ""
        self.preview.image_pixels.foreach_set(np.ascontiguousarray(picture.pixels[::-1]).view(np.int32).ravel())
        redraw()
