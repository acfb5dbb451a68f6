"""The CSS that browsers know and the SVG renderer does not: the whole cascade, variables, and newer colours."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import cssselect2
import tinycss2

from ..wire.errors import InputError

MOST_CHARACTERS = 500_000
_LONGEST_VALUE = 10_000
_EMBEDDED_FILE = re.compile(r"url\(\s*[\"']?data:[^)]*\)")  # Fonts, which are long and are not drawn.
# The renderer knows rgb() and hsl(), but not with a slash or a word inside.
_NEW_COLOUR = re.compile(
    r"\b(?:(?<!-)(?:color|color-mix|hwb|(?:ok)?l(?:ab|ch)|contrast-color)\(|(?:rgb|hsl)a?\([^()]*[/a-z])", re.IGNORECASE
)
_NEEDS_WORK = re.compile(rf"\b(?:var|light-dark|icc-color)\(|{_NEW_COLOUR.pattern}", re.IGNORECASE)

Declarations = list[tuple[str, str, bool]]  # Each has a name, a value, and whether it is important.


class UndefinedError(Exception):
    """A variable has no value and no fallback."""


class Cascade:
    """A document's style sheets. Rules for other media, such as a dark theme, are passed over."""

    def __init__(self, sheets: Iterable[str], check_time: Callable[[], None]) -> None:
        self._matcher = cssselect2.Matcher()
        self._inline = cache(lambda style: _declarations(_trimmed(style)))
        for rule in _rules(tinycss2.parse_stylesheet(_trimmed("\n".join(sheets)), True, True)):
            check_time()
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue
            declarations = _declarations(rule.content)
            for selector in selectors:
                self._matcher.add_selector(selector, declarations)

    def style_of(self, element: cssselect2.ElementWrapper) -> dict[str, str]:
        found = [each for *_, pseudo, rule in self._matcher.match(element) if not pseudo for each in rule]
        found += self._inline(element.etree_element.get("style", ""))
        return {name: value for name, value, _ in sorted(found, key=lambda each: each[2])}


def plain(value: str, variables: Mapping[str, str], depth: int = 0) -> str:
    """The value with its variables filled in, in the light theme, and with its colours in sRGB."""
    if not _NEEDS_WORK.search(value):
        return value
    if depth > 8 or len(value) > _LONGEST_VALUE:  # A variable that is made of itself.
        raise UndefinedError
    tokens = tinycss2.parse_component_value_list(value)
    done = "".join(_plain_token(token, variables, depth + 1) for token in tokens).strip()
    if len(done) > _LONGEST_VALUE:
        raise UndefinedError
    return done


def _plain_token(token: Any, variables: Mapping[str, str], depth: int) -> str:
    if token.type != "function":
        return token.serialize()
    name, commas = token.lower_name, [at for at, each in enumerate(token.arguments) if each == ","]
    split = commas[0] if commas else len(token.arguments)
    first, rest = (tinycss2.serialize(part).strip() for part in (token.arguments[:split], token.arguments[split + 1 :]))
    if name == "icc-color":  # It follows the same colour in sRGB.
        return ""
    if name == "var" and first not in variables and not commas:
        raise UndefinedError
    if name in ("var", "light-dark"):
        return plain(variables.get(first, rest) if name == "var" else first, variables, depth)
    call = f"{name}({plain(tinycss2.serialize(token.arguments), variables, depth)})"
    return _in_srgb(name, call) if _NEW_COLOUR.match(call) else call


def _in_srgb(name: str, colour: str) -> str:
    from coloraide import Color

    try:
        return Color(colour).convert("srgb").to_string(hex=True)
    except ValueError as error:
        raise InputError(f"The SVG has a {name}() colour that cannot be drawn, so save it as a PNG.") from error


def _rules(nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        if node.type == "qualified-rule":
            yield node
        elif node.type == "at-rule" and node.content:
            condition = tinycss2.serialize(node.prelude).strip().lower()
            for_screens = node.lower_at_keyword == "media" and re.fullmatch(
                r"all|screen|.*scheme:\s*light\)", condition
            )
            if for_screens or node.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True))


def _declarations(content: Any) -> Declarations:
    nodes = [node for node in tinycss2.parse_declaration_list(content, True, True) if node.type == "declaration"]
    return [
        (n.name if n.name[:2] == "--" else n.lower_name, tinycss2.serialize(n.value).strip(), n.important)
        for n in nodes
    ]


def _trimmed(text: str) -> str:
    text = _EMBEDDED_FILE.sub("none", text)
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The SVG has more than {MOST_CHARACTERS:,} characters of CSS, so save it as a PNG.")
    return text
