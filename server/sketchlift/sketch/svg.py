"""An SVG as pixels, made from nothing but its own content, and within limits."""

import contextlib
import io
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PIL import Image

from ..wire.errors import InputError

MOST_BYTES = 64 << 20
MOST_ELEMENTS = 100_000
DEEPEST = 256
MOST_SECONDS = 5.0

_SIZE = 1536
_TICK = 0.1
_RENDERER = Path(__file__).with_name("svg_renderer.py")
_DAMAGED = "The SVG file is damaged or cut short."
_ADVICE = "so simplify it or save it as a PNG"
# An embedded SVG is left out, since it could refer to files in its turn.
_EMBEDDED_PIXELS = re.compile(r"data:image/(png|jpe?g|gif|webp);", re.IGNORECASE)

# Called now and then while an SVG takes long. It may raise, to stop the work.
meanwhile: ContextVar[Callable[[], None]] = ContextVar("meanwhile", default=lambda: None)


def render_svg(content: bytes) -> Image.Image:
    from .svg_restyling import restyle

    if len(content) > MOST_BYTES:
        raise InputError(f"The SVG file is larger than {MOST_BYTES >> 20} MiB, {_ADVICE}.")
    clock = _Clock()
    with _renderer(clock) as draw:
        try:
            root = _parsed(content)
            left_out = _cut_links(root) | restyle(root, _SIZE, clock.check)
            text = ElementTree.tostring(root, "unicode").encode()
        except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
            raise InputError(_DAMAGED) from error
        image = Image.open(io.BytesIO(draw(text)), formats=["PNG"])
    if left_out and image.getcolors(1):
        raise InputError(f"The SVG is blank without its {' and '.join(sorted(left_out))}, so save it as a PNG.")
    return image


class _Clock:
    def __init__(self) -> None:
        self._began = self._ticked = time.monotonic()

    def check(self) -> None:
        now = time.monotonic()
        if now - self._began > MOST_SECONDS:
            raise InputError(f"The SVG takes more than {MOST_SECONDS:g} seconds to draw, {_ADVICE}.")
        if now - self._ticked >= _TICK:
            self._ticked = now
            meanwhile.get()()


@contextlib.contextmanager
def _renderer(clock: _Clock) -> Iterator[Callable[[bytes], bytes]]:
    """A way to turn one SVG into a PNG. The process starts up while the SVG is being prepared."""
    command = [sys.executable, "-P", str(_RENDERER), str(_SIZE), str(MOST_SECONDS + 1)]
    pipe, windowless = subprocess.PIPE, getattr(subprocess, "CREATE_NO_WINDOW", 0)

    def draw(text: bytes) -> bytes:
        exchange = thread.submit(process.communicate, text)
        while not wait([exchange], _TICK).done:
            clock.check()
        pixels, complaint = exchange.result()
        if pixels and not process.returncode:
            return pixels
        clock.check()
        raise InputError(_DAMAGED if b"ValueError" in complaint else f"The SVG is too much to draw, {_ADVICE}.")

    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=windowless) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        try:
            yield draw
        finally:
            process.kill()


def _parsed(content: bytes) -> Element:
    depth = count = 0
    for event, _ in (parser := ElementTree.iterparse(io.BytesIO(content), ("start", "end"))):
        depth, count = (depth + 1, count + 1) if event == "start" else (depth - 1, count)
        if depth > DEEPEST:
            raise InputError(f"The SVG has groups more than {DEEPEST} deep, {_ADVICE}.")
        if count > MOST_ELEMENTS:
            raise InputError(f"The SVG has more than {MOST_ELEMENTS:,} elements, {_ADVICE}.")
    root: Element = parser.root  # type: ignore[attr-defined]
    if root.tag == "svg":
        root.set("xmlns", "http://www.w3.org/2000/svg")
    return root


def _cut_links(root: Element) -> set[str]:
    """Remove references to anything outside the file. Returns names for what that leaves out."""
    left_out = set()
    for element in root.iter():
        for name, value in list(element.items()):
            # To an image, even "#name" is a path.
            local = value.startswith("#") and not element.tag.endswith(("image", "Image"))
            if name.rpartition("}")[2] == "href" and not (local or _EMBEDDED_PIXELS.match(value)):
                del element.attrib[name]
                left_out.add("linked files")
    return left_out
