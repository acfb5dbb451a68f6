"""Median times of each feature through each interface, by stage, and peak memory. Run it on an idle Linux machine."""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from benchmark_inputs import edits_on, four_of, write_drawings, write_paintings

import sketchlift
from sketchlift.asset.export import FORMATS, mesh_file
from sketchlift.commands.places import place_for
from sketchlift.operations import perform
from sketchlift.sketch.decode import decode
from sketchlift.wire.data import USUAL_TEXTURE, Options, Request
from sketchlift.wire.errors import InputError
from sketchlift.wire.skeleton import Figure
from sketchlift.wire.vocabulary import CHOICES

PROGRAM = [sys.executable, "-m", "sketchlift"]
_GAME_ASSET = "a textured GLB of 2,000 faces"
_HEADLINES = ("preview", "standard", "standard, soft", _GAME_ASSET)  # Timed on every drawing, in every size.
_ROUNDS = 3
Sizes = dict[str, list[Path]]
Work = Callable[[Path], object]


def milliseconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    began = clock()
    work()
    return 1000 * (clock() - began)


def heading(title: str, columns: list[str]) -> None:
    print(f"\n| {title} |", " | ".join(columns), "|\n|---" + "|--:" * len(columns) + "|")


def row(name: str, values: list[float], decimals: int = 0) -> None:
    print(f"| {name} |", " | ".join(f"{value:.{decimals}f}" for value in values), "|", flush=True)


def usual(work: Work, paths: list[Path]) -> float:
    return median(milliseconds(partial(work, path)) for path in paths)


def table(title: str, works: dict[str, Work], sizes: Sizes) -> None:
    heading(title, list(sizes))
    for name, work in works.items():
        work(next(iter(sizes.values()))[0])
        row(name, [usual(work, paths) for paths in sizes.values()])


def headlines(works: dict[str, Work], sizes: Sizes, reference: Path | None) -> None:
    """A machine's speed drifts, so each size is compared with the `reference` as it ran just before and just after."""

    def other() -> float:
        said = subprocess.check_output([sys.executable, reference], text=True) if reference else "nan"
        return 1000 * float(said.split()[-1])

    times, others = [], [other()]
    for paths in sizes.values():
        for work in works.values():  # The reference has emptied the caches.
            work(paths[0])
        rounds = [[usual(work, paths) for work in works.values()] for _ in range(_ROUNDS)]
        times.append([median(own) for own in zip(*rounds)])
        others.append(other())
    heading("Python, ms", list(sizes))
    for name, own in zip(works, zip(*times)):
        row(name, list(own))
    if reference:
        row("the reference", beside := [(before + after) / 2 for before, after in pairwise(others)])
        heading("Times as fast as the reference", [*sizes, "median"])
        for name, own in zip(works, zip(*times)):
            ratios = [theirs / ours for theirs, ours in zip(beside, own)]
            row(name, [*ratios, median(ratios)], decimals=1)


@cache
def result_of(path: Path) -> sketchlift.Result:
    return sketchlift.reconstruct(path)


@cache
def figure_of(path: Path) -> Figure:
    result = sketchlift.reconstruct(path, surface="soft", faces=4000)
    return Figure(result.mesh.vertices, result.mesh.faces, result.part_names, result.vertex_parts)


def rigging(category: str, path: Path, **place: Any) -> object:
    return place_for(place).ask(Request("rig", figure_of(path), options=Options(category=category)))


def exported(kind: str, path: Path) -> bytes:
    return mesh_file(result_of(path), kind)


def textured_glb(path: Path, **settings: Any) -> bytes:
    return mesh_file(sketchlift.reconstruct(path, texture=USUAL_TEXTURE, **settings), "glb")


def from_all_sides(path: Path, **settings: Any) -> None:
    with contextlib.suppress(InputError):  # The views of a few loose strokes may not be of one thing.
        sketchlift.reconstruct(path, **sketchlift.redraw(path, **settings), **settings)


def features(**place: Any) -> dict[str, Work]:
    works: dict[str, Work] = {q: partial(sketchlift.reconstruct, quality=q, **place) for q in CHOICES["quality"]}
    works["standard, soft"] = partial(sketchlift.reconstruct, surface="soft", **place)
    works["standard, exact"] = partial(sketchlift.reconstruct, surface="exact", **place)
    works["standard, with a side drawing"] = lambda path: sketchlift.reconstruct(path, side=path, **place)
    works["redraw, then standard with its three drawings"] = partial(from_all_sides, **place)
    works["standard, four subjects on a page"] = lambda path: sketchlift.reconstruct(four_of(path), **place)
    works["finding a page's subjects"] = lambda path: place_for(dict(place)).ask(Request("page", four_of(path)))
    works["standard, 5,000 faces"] = partial(sketchlift.reconstruct, faces=5000, **place)
    works["standard, with vertex colours"] = partial(sketchlift.reconstruct, colours=True, **place)
    works["standard, a textured GLB"] = partial(textured_glb, **place)
    works[_GAME_ASSET] = partial(textured_glb, faces=2000, **place)
    works["standard, a rigged GLB of 4,000 faces"] = partial(textured_glb, faces=4000, rig=True, **place)
    for kind in ("human", "quadruped", "creature", "vehicle"):
        works[f"rigging 4,000 faces, as a {kind}"] = partial(rigging, kind, **place)
    works |= {
        each.__name__: partial(each, **place) for each in (sketchlift.segment, sketchlift.vary, sketchlift.redraw)
    }
    return works | {"rebuild": lambda path: sketchlift.rebuild(result_of(path).cloud, **place)}


def command_line(output: Path, *place: str) -> dict[str, Work]:
    def command(*words: str) -> Work:
        return lambda path: subprocess.run([*PROGRAM, *words, path, "-o", output, *place], check=True)

    works = {quality: command("reconstruct", "--quality", quality) for quality in CHOICES["quality"]}
    works["standard, with a side drawing"] = lambda path: command("reconstruct", "--side", str(path))(path)
    works["standard, to GLB"] = command("reconstruct", "--format", "glb")
    works["standard, to a rigged GLB"] = command("reconstruct", "--format", "glb", "--rig", "--faces", "4000")
    works["standard, a folder of nine"] = lambda path: command("reconstruct")(path.parent)
    return works | {name: command(name) for name in ("segment", "vary", "redraw")}


def by_stage(paths: list[Path]) -> None:
    stages = ["sketch", "parts", "variants", "views", "points", "mesh"]
    heading("ms by stage", stages)
    for quality in CHOICES["quality"]:
        times = defaultdict(list)
        for path in paths:
            marks: list[tuple[str, float]] = []
            request = Request("reconstruct", path.read_bytes(), options=Options(quality))
            perform(request, None, lambda stage, marks=marks: marks.append((stage, time.perf_counter())))  # type: ignore[misc]
            for (stage, began), (_, ended) in zip(marks, [*marks[1:], ("", time.perf_counter())]):
                times[stage].append(1000 * (ended - began))
        row(quality, [median(times[stage]) for stage in stages])


def edits(clock: Callable[[], float] = time.perf_counter) -> None:
    """Beside a standard mesh of the same drawing."""
    drawing = Path(__file__).parents[1] / "examples" / "bear.json"
    bear = sketchlift.reconstruct(drawing, frame="sketch", quality="high", surface="soft", faces=50_000)

    def best(work: Callable[[], object]) -> float:
        return min(milliseconds(work, clock) for _ in range(5))

    heading(f"Edits on {len(bear.mesh.faces):,} faces, ms", ["plain", "mirrored"])
    row("a standard mesh", [best(partial(sketchlift.reconstruct, drawing))])
    for name, (mode, stroke) in edits_on(bear.mesh.vertices).items():
        row(name, [best(partial(sketchlift.edit, bear, [stroke], mode=mode, mirror=each)) for each in (False, True)])


def server_cost(address: str, paths: list[Path]) -> float:
    """Each drawing's best of three both ways, since the difference is smaller than the noise in either."""

    def best(path: Path, **place: str) -> float:
        return min(milliseconds(partial(sketchlift.reconstruct, path, **place)) for _ in range(3))

    return median(best(path, server=address) - best(path) for path in paths)


def peak_megabytes(process: Any) -> float:
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
    texts = [Path(f"/proc/{each.pid}/status").read_text() for each in family]
    return sum(int(re.findall(r"VmHWM:\s*(\d+)", text)[0]) for text in texts) / 1000


@contextlib.contextmanager
def serving() -> Iterator[tuple[Any, str]]:
    command = [*PROGRAM, "serve", "--bind", "127.0.0.1:0", "--until-stdin-closes"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        yield process, process.stdout.readline().split()[2]


def main(reference: Path | None, blender: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder, serving() as (server, address):
        sizes, output = write_drawings(Path(folder)), Path(folder, "out")
        ends = {size: sizes[size][::4] for size in ("5 strokes", "100k points", "24 MP")}
        for path in [path for paths in ends.values() for path in paths]:
            result_of(path), figure_of(path)
        for paths in sizes.values():
            sketchlift.reconstruct(paths[0], server=address)
        print(f"Server's peak memory at standard quality: {peak_megabytes(server):.0f} MB")
        print(f"Cost of going through it: {server_cost(address, sizes['10k points']):.1f} ms")

        works = features() | {"decoding alone": lambda path: decode(path.read_bytes())}
        headlines({name: works.pop(name) for name in _HEADLINES}, sizes, reference)
        table("Python, ms", works, ends)
        qualities = {name: features()[name] for name in ("preview", "standard")}
        table("Paintings, ms", qualities, write_paintings(Path(folder)))
        by_stage(sizes["10k points"])
        edits()
        exports: dict[str, Work] = {kind: partial(exported, kind) for kind in FORMATS}
        table("Export, ms", exports, {"standard": ends["100k points"]})

        few = {"24 MP": ends["24 MP"]}
        table("Through a server, ms", features(server=address), {"100k points": ends["100k points"]} | few)
        torch = {"`import torch` alone": lambda _: subprocess.run([sys.executable, "-c", "import torch"], check=True)}
        table("Cold command line, ms", command_line(output) | torch, few)
        table("Command line with `--server`, ms", command_line(output, "--server", address), few)
        if blender:
            subprocess.run([blender, Path(__file__).with_name("benchmark_blender.py"), folder, address], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, help="a script that prints another method's seconds last")
    parser.add_argument("--blender", type=Path, help="a Python that has bpy, for the extension's tables")
    main(**vars(parser.parse_args()))
