"""The panel's picture of the ink that is found in an image."""

from collections.abc import Hashable

import bpy
import bpy.utils.previews
import numpy as np

from ..link import data, errors
from ..reading import images
from ..reading.sources import image_of
from ..status import redraw
from ..steps import Routine, Runner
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
            if self.wanted and (image := image_of(source)):
                self.wanted, chosen = False, bpy.context.scene.sketchlift.options()
                options = data.Options(sensitivity=chosen.sensitivity, crop=chosen.crop)
                subject = (source.session_uid, image.session_uid, image.filepath, options)  # type: ignore[union-attr]
                if subject != self._showing:
                    self.stop()
                    self._showing, self._runner = subject, Runner(self._make(image, image != source, options))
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

    def _make(self, image: bpy.types.Image, as_shown: bool, options: data.Options) -> Routine[None]:
        picture = yield from ask(data.Request("ink", (yield from images.content(image, as_shown)), options=options))
        self.preview.image_size, self.problem = picture.pixels.shape[1::-1], ""
        self.preview.image_pixels.foreach_set(np.ascontiguousarray(picture.pixels[::-1]).view(np.int32).ravel())
        redraw()
