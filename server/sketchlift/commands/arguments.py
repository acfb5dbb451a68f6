"""The commands and options of `sketchlift`, with their help."""

import argparse
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..asset.export import FORMATS
from ..blender.extension import PLATFORMS
from ..wire.address import DEFAULT_ADDRESS
from ..wire.data import OTHER_SIDES, Options
from ..wire.edit import MODES
from ..wire.vocabulary import CHOICES
from .editing import AXES, DIRECTIONS
from .meshes import FRAMES
from .paths import DRAWING_FORMATS

# The fields of Options that shape the mesh, as arguments.
OPTIONS: dict[str, dict[str, Any]] = {
    "quality": {"help": "how fine the mesh is"},
    "solver": {"help": "the Poisson solver; screened needs Open3D"},
    "surface": {"help": "soft, fitted with exact forms, or whichever suits the drawing"},
    "symmetry": {"help": "use the mirror plane that the network finds"},
    "category": {"help": "a hint: what it is a drawing of"},
    "view": {"help": "a hint: where it is seen from"},
    "device": {"help": "where to compute; auto takes a GPU if one works"},
    "flip_depth": {"help": "swap near and far", "action": "store_true"},
    "variants": {"help": "how many to fuse (default: by quality)", "type": int, "metavar": "N"},
    "thickness": {"help": "make it fatter or thinner in depth, from 0.1 to 4 (1)", "type": float},
    "faces": {"help": "at most this many triangles", "type": int, "metavar": "N"},
    "sensitivity": {"help": "how faint a line in an image may be, from 0 to 1 (0.5)", "type": float},
    "page": {"help": "which page of a PDF or a TIFF to read (1)", "type": int, "metavar": "N"},
    "subjects": {"help": "read each subject by itself; take them as one thing; or take all marks, clutter too, as one"},
    "take": {"help": "also take these pieces, as --preview numbers them", "type": int, "nargs": "+", "metavar": "N"},
    "leave": {"help": "leave out these pieces", "type": int, "nargs": "+", "metavar": "N"},
    "crop": {
        "help": "shares of an image to leave out",
        "type": float,
        "nargs": 4,
        "metavar": ("LEFT", "TOP", "RIGHT", "BOTTOM"),
    },
}
_OF_PAGE = ("sensitivity", "crop", "page", "subjects", "take", "leave")


def _positive(kind: type) -> Callable[[str], Any]:
    def positive_number(text: str) -> Any:
        if not 0 < kind(text) < float("inf"):
            raise ValueError
        return kind(text)

    return positive_number


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ValueError
    return float(text)


def direction(text: str) -> str | list[float]:
    return text if text in DIRECTIONS else [float(angle) for angle in text.split(",")]


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser("sketchlift", description="Turn a line drawing into a closed mesh.")
    whole.add_argument("--version", action="version", version=version("sketchlift"))
    commands = whole.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> Callable[..., object]:
        subparser = commands.add_parser(name, help=summary, description=summary)
        return subparser.add_argument

    add = command("reconstruct", "turn a drawing, or a folder of them, into meshes")
    _add_in_and_out(add, "a mesh file, or a folder")
    add("--format", choices=FORMATS, help="default: OUT's extension, or ply")
    add("--frame", choices=FRAMES, default=FRAMES[0], help="stand it on the ground (default), or leave it on the page")
    add("--side", type=Path, metavar="PATH", help="the same thing seen from the right: a file, or a folder")
    add("--back", type=Path, metavar="PATH", help="the same thing seen from behind, likewise")
    add("--top", type=Path, metavar="PATH", help="the same thing seen from above, with the nearest side at the bottom")
    add("--turnaround", default=(), metavar="VIEWS", help="the page has these views, such as front,side,back")
    add("--previous", type=Path, metavar="PATH", help="the drawing as it was: what is not redrawn stays as it was")
    add("--texture", type=int, metavar="N", help="the texture's side in pixels, or 0 for no colour (GLB: 1024)")
    add("--colours", action="store_true", default=None, help="give each vertex a colour (PLY: always)")
    add("--size", type=float, metavar="S", help="the longest side of the upright result, in the file's unit")
    add("--rig", action="store_true", help="add a skeleton and skin weights, in a GLB")
    add("--rest-pose", action="store_true", help="rig it, and stand a person in a T or an animal on straight legs")
    add("--pose", type=Path, metavar="FILE", help="rig it, and bend a limb onto each stroke in this file")
    angles = {"type": float, "nargs": 2, "metavar": ("AZIMUTH", "ELEVATION"), "default": (0, 0)}
    add("--pose-view", help="the direction, in degrees, from which those strokes are drawn (0 0)", **angles)
    add("--each", action="store_true", help="write each subject on the page to its own file, NAME-1 and onward")
    add("--points", action="store_true", help="also write NAME.points.ply")
    add("--preview", action="store_true", help="also write NAME.preview.png, which shows too what was left out")
    add("--skip-finished", action="store_true", help="pass over drawings that were already made with these options")
    _add_options(add, *OPTIONS)

    add = command("segment", "label a drawing's parts, and find the knots between them")
    _add_in_and_out(add, "a .json or .png file, or a folder")
    add("--format", choices=DRAWING_FORMATS, help="default: OUT's extension, or json")
    _add_options(add, "category", *_OF_PAGE)

    add = command("vary", "draw the same thing in other poses and proportions")
    _add_in_and_out(add, "a folder, for NAME-1 and onward")
    add("-n", "--count", type=int, default=4, metavar="N", help="how many variants (default: %(default)s)")
    add("--strength", type=float, default=1, help="from 0, the drawing itself, to 3 (default: %(default)s)")
    add("--seed", type=int, default=0, help="another seed gives other variants (default: %(default)s)")
    add("--format", choices=DRAWING_FORMATS, help="default: json for strokes, png for an image")
    _add_options(add, "category", *_OF_PAGE)

    add = command("redraw", "draw the same thing from the side, the top and the back")
    _add_in_and_out(add, "a folder, for NAME-side, NAME-top and NAME-back")
    add("--format", choices=DRAWING_FORMATS, help="default: json for strokes, png for an image")
    _add_options(add, "symmetry", "category", "view", "flip_depth", "thickness", *_OF_PAGE)

    add = command("edit", "add to a closed mesh, cut it or reshape it, by a drawing")
    add("mesh", type=Path, metavar="MESH", help="a GLB, OBJ, PLY or STL file")
    _add_in_and_out(add, "a mesh file, which stays in MESH's frame", "an image or a strokes file, in MESH's x and y")
    add("--mode", choices=MODES, required=True, help="what the strokes do")
    sides = f"where it is drawn from: {', '.join(DIRECTIONS)}, or AZIMUTH,ELEVATION in degrees (front)"
    add("--direction", type=direction, default="front", metavar="FROM", help=sides)
    add("--distance", type=_positive(float), metavar="D", help="from the eye to the page, for a view in perspective")
    add("--origin", type=float, nargs=3, default=(0, 0, 0), metavar=("X", "Y", "Z"), help="the page's, in MESH's frame")
    add("--scale", type=_positive(float), default=1, metavar="S", help="the length in MESH of the drawing's unit (1)")
    add("--mirror", nargs="?", const="x", choices=AXES, help="do the same on the other side, across this axis (x)")
    add("--tubes", action="store_true", help="add each line as a tube, and not as an outline")
    _add_options(add, "thickness", "sensitivity", "crop")

    add = command("serve", "run the headless server")
    add("--bind", dest="address", default=DEFAULT_ADDRESS, help="default: %(default)s; port 0 takes a free one")
    add("--keys", type=Path, metavar="DIR", help="accept only the clients there; needed for any but a loopback address")
    add("--release-after", type=_positive(float), metavar="SECONDS", help="idle time until memory is given back")
    add("--until-stdin-closes", action="store_true", help="end with the program that started it")
    _add_options(add)

    add = command("keys", "make a key that lets a client use a server on another machine")
    add("folder", type=Path, metavar="DIR", help="the server's key folder, which is made if need be")
    add("name", metavar="NAME", help="the client")

    add = command("doctor", "show versions, the device, the weights, and whether a server answers")
    add("--server", default=DEFAULT_ADDRESS, metavar="ADDRESS", help="default: %(default)s")
    add("--key", type=Path, metavar="FILE", help="this client's key, for a server that has keys")
    _add_options(add)

    add = command("addon", "build the Blender extension")
    add("-o", "--output", type=Path, default=Path("sketchlift.zip"), metavar="FILE.zip", help="default: %(default)s")
    add("--platform", choices=[*PLATFORMS, "all"], help="default: this machine's")

    add = command("install", "put the extension into Blender, and tell it where the server is")
    add("--blender", type=Path, metavar="PATH", help="Blender's program or folder (default: look for it)")
    add("--server", metavar="ADDRESS", help="a server to use (default: Blender starts its own)")
    add("--key", type=Path, metavar="FILE", help="this client's key, for a server that has keys")

    add = command("train", "train one stage's network")
    add("-o", "--output", type=Path, default=Path("runs"), metavar="DIR", help="a run there is resumed (runs)")
    add(
        "--stage",
        choices=("pages", "tracer", "parts", "variants", "views", "sharpener", "polisher"),
        default="views",
        help="which network (%(default)s)",
    )
    add("--shapes", type=Path, action="append", default=[], metavar="DIR", help="a shape pack or meshes; repeatable")
    add("--pictures", type=Path, metavar="DIR", help="for pages: PNG files of things on transparency")
    add("--sketches", type=Path, metavar="DIR", help="drawings by people, as .ndjson.gz")
    add(
        "--by-people", type=share, default=0.03, metavar="SHARE", help="how many of the views' samples those are (0.03)"
    )
    add("--painted", type=share, default=0.16, metavar="SHARE", help="how many of the rest are paintings (0.16)")
    add("--minutes", type=_positive(float), default=30, help="the time budget (default: %(default)s)")
    add(
        "--from",
        dest="start",
        default="shipped",
        metavar="DIR",
        help="first weights: a folder, shipped (default) or scratch",
    )
    add("--width", type=int, choices=range(16, 257, 16), metavar="N", help="from scratch: the network's width")
    add("--depth", type=_positive(int), metavar="N", help="the network's depth; a trained view network grows to it")
    add("--wider", type=_positive(int), metavar="N", help="grow the view network to N more channels at its finest")
    add("--finer", type=_positive(int), metavar="N", help="grow the view network to N blocks at its maps' own size")
    add("--lean", action="store_true", help="teach the view network a shorter way, for previews")
    add("--batch", type=_positive(int), default=32, metavar="N", help="samples a step in each process (32)")
    add("--rate", type=_positive(float), help="the peak learning rate (default: gentle, unless from scratch)")
    add("--cooldown", type=share, default=0.8, metavar="SHARE", help="last share of the time, over which it falls to 0")
    add(
        "--workers",
        type=int,
        choices=range(1025),
        metavar="N",
        help="processes that make samples (default: every spare core, with a GPU)",
    )
    add("--precision", choices=("bf16", "fp32"), help="default: bf16 with CUDA; also faster on a CPU that has it")
    add("--compile", action="store_true", help="use torch.compile")

    add = command("evaluate", "score the reconstructions of a set of cases")
    add(
        "folder",
        type=Path,
        metavar="DIR",
        help="cases; meshes or a shape pack to make cases from; or labelled drawings",
    )
    add("--style", choices=("clean", "rough"), default="clean", help="which drawings to use (default: %(default)s)")
    for name in OTHER_SIDES:
        add(f"--{name}", dest="others", action="append_const", const=name, help=f"give each case its {name} drawing")
    add("--limit", type=_positive(int), metavar="N", help="score N cases, evenly spread")
    add("--sheet", type=Path, metavar="FILE.png", help="write a contact sheet")
    _add_options(add, *OPTIONS)
    return whole


def _add_in_and_out(
    add: Callable[..., object], output: str, source: str = "an image, a strokes file, or a folder"
) -> None:
    add("source", type=Path, metavar="IN", help=source)
    add("-o", "--output", required=True, metavar="OUT", help=output)
    add("--overwrite", action="store_true", help="also replace pictures and JSON files that may be your own work")
    add("--server", metavar="ADDRESS", help="send the work to a running server")
    add("--key", type=Path, metavar="FILE", help="this client's key, for a server that has keys")
    add("--ray", metavar="ADDRESS", help="spread the work over a running Ray cluster")


def _add_options(add: Callable[..., object], *names: str) -> None:
    """Whatever runs the networks also takes a device and weights."""
    for name in dict.fromkeys([*names, "device"]):
        choice = {"choices": CHOICES[name], "help": f"{OPTIONS[name]['help']} (%(default)s)"} if name in CHOICES else {}
        add(f"--{name.replace('_', '-')}", default=getattr(Options, name), **OPTIONS[name] | choice)
    add("--weights", type=Path, metavar="DIR", help="weights from 'sketchlift train', in place of the shipped ones")
