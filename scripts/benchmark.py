"""Median times of each feature through each interface, on small and large drawings. Run it on an idle machine."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sketchlift
from sketchlift.sketch.lines import Lines
from sketchlift.sketch.picture import inked
from sketchlift_training.drawing.labelled import from_a_shape
from sketchlift_training.drawing.subject import prepare
from sketchlift_training.shapes.families import FAMILIES, procedural_shape

PROGRAM = [sys.executable, "-m", "sketchlift"]


def write_drawings(folder: Path) -> dict[str, list[Path]]:
    """A new shape of each family, drawn once and saved in four sizes."""
    rng = np.random.default_rng(99)
    sizes: dict[str, list[Path]] = {"strokes": [], "100k points": [], "512 px": [], "24 MP": []}
    for family in FAMILIES:
        drawing = from_a_shape(prepare(procedural_shape(rng, family)), rng)
        assert drawing
        length = drawing.lines.travelled()[1].sum()
        for name, points in (("strokes", 500), ("100k points", 100_000)):
            lines: Lines = drawing.lines.resampled(length / points)
            strokes = sketchlift.Strokes(lines.points * [1, -1], lines.counts)
            sizes[name].append(folder / f"{family} {name}.json")
            sizes[name][-1].write_text(json.dumps({"strokes": strokes.to_lists()}))
        for name, size in (("512 px", 512), ("24 MP", 4900)):
            sizes[name].append(folder / f"{family} {name}.jpg")
            inked(strokes).resize((size, size)).save(sizes[name][-1], quality=90)
    return sizes


def median_ms(work: Callable[[Path], object], files: list[Path]) -> float:
    work(files[0])
    times = []
    for path in files:
        began = time.perf_counter()
        work(path)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def main() -> None:
    serve = [*PROGRAM, "serve", "--bind", "127.0.0.1:0", "--until-stdin-closes"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(serve, stdin=-1, stdout=-1, stderr=subprocess.DEVNULL, text=True) as server,
    ):
        assert server.stdout
        address, sizes = server.stdout.readline().split()[2], write_drawings(Path(folder))

        def command(*more: str) -> Callable[[Path], object]:
            output = ["-o", f"{folder}/out.ply", *more]
            return lambda path: subprocess.run([*PROGRAM, "reconstruct", str(path), *output], check=True)

        rows: dict[str, Callable[[Path], object]] = {
            f"reconstruct, {quality}": partial(sketchlift.reconstruct, quality=quality)
            for quality in ("preview", "standard", "high")
        }
        rows["standard, through a server"] = partial(sketchlift.reconstruct, server=address)
        rows |= {feature.__name__: feature for feature in (sketchlift.segment, sketchlift.vary, sketchlift.redraw)}
        cold = {"cold command line": command(), "command line with `--server`": command("--server", address)}
        cold["`import torch` alone"] = lambda _: subprocess.run([sys.executable, "-c", "import torch"], check=True)

        print("| ms |", " | ".join(sizes), "|\n|---" + "|--:" * len(sizes) + "|")
        for name, work in (rows | cold).items():
            times = [median_ms(work, files[:3] if name in cold else files) for files in sizes.values()]
            print(f"| {name} |", " | ".join(f"{each:.0f}" for each in times), "|", flush=True)


if __name__ == "__main__":
    main()
