"""Giving each element of an SVG a plain style, with which the renderer draws what a person sees."""

import math
import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from cssselect2 import ElementWrapper
from PIL import ImageColor

from .css import Cascade, UndefinedError, plain

_THINNEST = 1.5  # Pixels. Editors and cutting machines show a line however thin it is.
_SCREEN = 768  # A stroke that does not scale is as wide as it would be in a picture of this size.
_PALE = 224
_SHAPES = {"path", "line", "polyline", "polygon", "rect", "circle", "ellipse"}
_TEXTS = {"text", "foreignObject", "flowRoot"}
_NOT_IN_PLACE = {"defs", "symbol", "marker", "pattern", "mask", "clipPath"}
_PAINTS = ("fill", "stroke", "color", "stop-color", "flood-color", "stroke-width", "vector-effect", "transform")
_UNITS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class _Inherited:
    """`scale` is the pixels in a unit and `stroke_width` is in those units. Each is NaN where it is not known."""

    variables: ChainMap[str, str]
    scale: float
    stroke_width: float
    fill: str


def restyle(root: Element, size: int, check_time: Callable[[], None]) -> set[str]:
    """For a picture whose longer side is `size` pixels. Returns names for what will not be drawn."""
    sheets = [element for element in root.iter() if _tag(element) == "style"]
    cascade = Cascade((sheet.text or "" for sheet in sheets), check_time)
    waiting = {each.etree_element: each for each in ElementWrapper.from_xml_root(root).iter_subtree()}
    by_id = {f"#{element.get('id')}": element for element in reversed(waiting)}
    styles: dict[Element, dict[str, str]] = {}
    left_out: set[str] = set()

    def visit(element: Element, above: _Inherited) -> None:
        """What is used in several places is styled for the first of them."""
        check_time()
        if (wrapper := waiting.pop(element, None)) is None:
            return
        if _tag(element) in _TEXTS:
            left_out.add("text")
            return
        styles[element], here = _styled(element, cascade.style_of(wrapper), above, size, left_out)
        for child in element:
            if _tag(child) in _NOT_IN_PLACE:
                later.append((child, replace(here, scale=math.nan)))
            else:
                visit(child, replace(here, scale=here.scale * _zoom(child, child)) if _tag(child) == "svg" else here)
        if _tag(element) == "use":
            target = by_id.get(element.get("href") or element.get("{http://www.w3.org/1999/xlink}href", ""))
            if target is not None:
                used.append((target, replace(here, scale=here.scale * _zoom(target, element))))

    page = _box(root) or [_length(root.get(side, "")) or math.nan for side in ("width", "height")]
    used = [(root, _Inherited(ChainMap(), size / max(page), 1, "none"))]
    later: list[tuple[Element, _Inherited]] = []
    while used or later:
        visit(*(used or later).pop())
    # Only now, since a selector may look at any element's attributes.
    for element, style in styles.items():
        element.attrib.pop("style", None)
        if style:
            element.set("style", ";".join(f"{name}:{value}" for name, value in style.items()))
    for sheet in sheets:
        sheet.clear()
    return left_out


def _styled(
    element: Element, declared: dict[str, str], above: _Inherited, size: int, left_out: set[str]
) -> tuple[dict[str, str], _Inherited]:
    """The element's plain style, and what its children inherit."""
    own = {name: value for name, value in declared.items() if name.startswith("--")}
    variables = above.variables.new_child(own) if own else above.variables
    style: dict[str, str] = {}
    attributes = {name: element.attrib[name] for name in _PAINTS if name in element.attrib}
    attributes |= {
        name: value for name, value in element.items() if "var(" in value and name.replace("-", "").isalpha()
    }
    attributes.pop("style", None)
    for name, value in (attributes | declared).items():
        try:
            if name not in own:
                (style if name in declared else element.attrib)[name] = plain(value, variables)
        except UndefinedError:
            element.attrib.pop(name, None)
            left_out.add("CSS variables that it does not define")

    said = element.attrib | style
    scale = above.scale * _stretch(said.get("transform", ""))
    width = above.stroke_width if said.get("stroke-width", "inherit") == "inherit" else _length(said["stroke-width"])
    fill = said.get("fill", above.fill)
    if _tag(element) in _SHAPES and scale > 0 and width > 0:
        pixels = width * (size / _SCREEN if said.get("vector-effect") == "non-scaling-stroke" else scale)
        pixels = pixels if _shows(fill) and _tag(element) != "line" else max(pixels, _THINNEST)
        if pixels != width * scale:
            style["stroke-width"] = f"{pixels / scale:g}"
    return style, _Inherited(variables, scale, width, fill)


def _shows(fill: str) -> bool:
    """On white paper. Such a shape needs no outline, and a hairline around it is seldom meant to be seen."""
    try:
        return min(ImageColor.getrgb(fill)[:3]) < _PALE
    except ValueError:
        return fill not in ("none", "transparent")


def _stretch(transform: str) -> float:
    """How much a transform enlarges lengths, on average over all directions."""
    area = 1.0
    for name, arguments in re.findall(r"(matrix|scale)\s*\(([^()]*)\)", transform):
        match name, [float(number) for number in re.findall(_NUMBER, arguments)]:
            case "matrix", [a, b, c, d, _, _]:
                area *= a * d - b * c
            case "scale", [across, *down]:
                area *= across * (down or [across])[0]
    return math.sqrt(abs(area))


def _zoom(element: Element, viewport: Element) -> float:
    """How much a symbol or an inner SVG is enlarged to fit the viewport's width and height."""
    box = _box(element) if _tag(element) in ("symbol", "svg") else None
    return min(_length(viewport.get(side, "")) / own for side, own in zip(("width", "height"), box)) if box else 1


def _box(element: Element) -> list[float]:
    """The width and height of its viewBox, if that is valid."""
    try:
        sides = [float(number) for number in element.get("viewBox", "").replace(",", " ").split()][2:]
    except ValueError:
        return []
    return sides if len(sides) == 2 and min(sides) > 0 else []


def _length(text: str) -> float:
    found = re.fullmatch(rf"\s*({_NUMBER})([a-z]*)\s*", text[:64])
    return float(found[1]) * _UNITS.get(found[2], math.nan) if found else math.nan


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
