"""An SVG as pixels, made from nothing but its own content."""

import io
import re
from xml.etree import ElementTree

from PIL import Image

from ..wire.errors import InputError

_SIZE = 1536
# An embedded SVG is left out, since it could refer to files in its turn.
_EMBEDDED_PIXELS = re.compile(r"data:image/(png|jpe?g|gif|webp);", re.IGNORECASE)


def render_svg(content: bytes) -> Image.Image:
    import resvg_py

    try:
        root = ElementTree.fromstring(content)
        for element in root.iter():
            for name, value in list(element.items()):
                # To an image, even "#name" is a path.
                local = value.startswith("#") and not element.tag.endswith(("image", "Image"))
                if name.rpartition("}")[2] == "href" and not (local or _EMBEDDED_PIXELS.match(value)):
                    del element.attrib[name]
        if root.tag == "svg":
            root.set("xmlns", "http://www.w3.org/2000/svg")
        text = ElementTree.tostring(root, "unicode")
        pixels = resvg_py.svg_to_bytes(text, width=_SIZE, height=_SIZE, dpi=96, skip_system_fonts=True)
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
        raise InputError("The SVG file is damaged or cut short.") from error
    return Image.open(io.BytesIO(bytes(pixels)), formats=["PNG"])
