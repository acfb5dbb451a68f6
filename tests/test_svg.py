"""An SVG is read as a browser or an editor shows it, or is refused for a cause that is named."""

import pytest
from helpers import apart, oval, slow_svg

from sketchlift.sketch import svg
from sketchlift.sketch.decode import decode
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Strokes
from sketchlift.wire.errors import InputError


def ring(style="", scale=1):
    return f'<ellipse cx="{50 / scale}" cy="{50 / scale}" rx="{40 / scale}" ry="{25 / scale}" fill="none" {style}/>'


def page(body, more=""):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" {more}>{body}</svg>'.encode()


BLACK, FIXED = 'stroke="black"', 'stroke="black" vector-effect="non-scaling-stroke"'
RINGS = {
    "hairline": page(ring(f'{BLACK} stroke-width="0.001mm"')),
    "hairline on a white page": page(
        '<rect width="100" height="100" fill="#fff"/>' + ring(f'{BLACK} stroke-width=".01"')
    ),
    "hairline by a class": page("<style>.cut{stroke:red;stroke-width:.005}</style>" + ring('class="cut"')),
    "hairline by a transform": page(f'<g transform="matrix(.001 0 0 .001 0 0)">{ring(BLACK, 0.001)}</g>'),
    "hairline in a symbol": page(
        f'<symbol id="s" viewBox="0 0 1e5 1e5">{ring(BLACK, 0.001)}</symbol><use href="#s" width="100" height="100"/>'
    ),
    "a stroke that does not grow": page(f'<g transform="scale(100)">{ring(FIXED, 100)}</g>'),
    "a stroke that does not shrink": page(f'<g transform="scale(.001)">{ring(FIXED, 0.001)}</g>'),
    "deep in groups": page("<g>" * 250 + ring(BLACK) + "</g>" * 250),
}


@pytest.mark.parametrize("way", RINGS)
def test_a_line_is_found_however_it_is_styled(way):
    wanted, found = normalise(Strokes.from_lists([oval(0, 0, 40, 25)])).ink, normalise(RINGS[way]).ink
    assert apart(found, wanted).max() < 2.5 and apart(wanted, found).max() < 2.5


@pytest.mark.parametrize(
    ("sheet", "style"),
    [
        (":root{--ink:#f00}", 'stroke="var(--ink)"'),
        (":root{--ink:blue} g{--ink:red} .other{--ink:green}", 'style="stroke:var(--ink)"'),
        ("svg{--a:var(--b);--b:255} ellipse{stroke:rgb(var(--a),0,0)}", ""),
        ("", 'style="stroke:var(--none, var(--nor, red))"'),
        (":root{--ink:red} @media (prefers-color-scheme: dark){:root{--ink:#fff}}", 'stroke="var(--ink)"'),
        ("ellipse{stroke:red!important}", 'style="stroke:blue"'),
        (":root{--ink:var(--ink)} g{stroke:red}", 'stroke="var(--ink)"'),
        ("", 'stroke="blue" style="stroke:light-dark(rgb(255, 0, 0), var(--dark, #fff))"'),
        ("", 'style="stroke:#f00;stroke:color(display-p3 0.9175 0.2003 0.1386)"'),
        ("", 'stroke="hsl(0deg 100% 50%)"'),
        ("", 'style="stroke:#f00 icc-color(press, 0, 1, 1, 0)"'),
        ("", 'stroke="oklch(62.8% 0.2577 29.23)"'),
        ("", 'stroke="rgb(255 0 0 / 100%)"'),
    ],
)
def test_a_colour_is_the_one_that_a_browser_shows(sheet, style):
    image = decode(page(f"<style>{sheet}</style><g>{ring(style)}</g>"))
    assert image.getpixel((image.width // 10, image.height // 2)) == pytest.approx((255, 0, 0, 255), abs=3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (page("<g>" * 300 + "</g>" * 300), "256 deep"),
        (page("<g/>" * 100_000), "100,000 elements"),
        (page(f"<style>{'g{fill:red}' * 50_000}</style>"), "500,000 characters"),
        (page(ring('stroke="var(--from-the-web-page)"')), "variables that it does not define"),
        (page(ring('stroke="contrast-color(white)"')), r"contrast-color\(\)"),
        (page('<text y="50">A</text>'), "without its text"),
        (page('<image href="photo.png" width="9" height="9"/>'), "without its linked files"),
        (b"<html></html>", "damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_drawn_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        decode(content)


def test_an_svg_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(svg, "MOST_SECONDS", 0.3)
    with pytest.raises(InputError, match="seconds to draw"):
        decode(slow_svg())


def test_a_crash_of_the_renderer_is_an_error_for_that_file(monkeypatch, tmp_path):
    (tmp_path / "crash.py").write_text("import os; os._exit(139)")
    monkeypatch.setattr(svg, "_RENDERER", tmp_path / "crash.py")
    with pytest.raises(InputError, match="too much to draw"):
        decode(page(ring(BLACK)))
