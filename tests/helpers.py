"""Drawings, measurements and processes that several test files share."""

import contextlib
import io
import json
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
import zmq
from PIL import Image, ImageDraw
from scipy import ndimage

from sketchlift.asset.edges import sharp_edges
from sketchlift.cli import main
from sketchlift.wire.data import Mesh

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
PROGRAM = Path(sys.executable).with_name("sketchlift")


def example(name):
    return [np.array(stroke) for stroke in json.loads((EXAMPLES / f"{name}.json").read_text())["strokes"]]


def oval(x, y, across, up=None, turns=1.0):
    angles = np.linspace(0, 2 * np.pi * turns, 80)
    return np.stack([x + across * np.cos(angles), y + (up or across) * np.sin(angles)], 1)


def drawn(strokes, width=3, ink="black", paper="white", mode="RGB", size=(512, 512)):
    """A broad pen has a round tip. Pillow's own joints leave cracks, which differ from version to version."""
    image = Image.new(mode, size, paper)
    pen, radius = ImageDraw.Draw(image), width // 2
    for stroke in strokes:
        pen.line([tuple(point) for point in stroke], ink, width)
        for x, y in stroke if width > 4 else ():
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), ink)
    return image


def slow_svg():
    """A few hundred bytes that ask for 100,000 circles."""
    levels = "".join(f'<g id="n{k + 1}">' + f'<use href="#n{k}"/>' * 10 + "</g>" for k in range(5))
    ring = '<circle id="n0" cx="5" cy="5" r="4" stroke="red"/>'
    return f'<svg viewBox="0 0 10 10"><defs>{ring}{levels}</defs><use href="#n5"/></svg>'.encode()


def as_trimesh(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def is_sound(mesh):
    """Closed, manifold and wound outward, by a library that shares no code with ours."""
    shape = as_trimesh(mesh)
    return shape.is_watertight and shape.is_winding_consistent and shape.volume > 0


def pieces(mesh):
    return as_trimesh(mesh).body_count


def shadow(mesh, size=512):
    """The silhouette of a mesh made from strokes, in the strokes' own pixels."""
    image = Image.new("1", (size, size))
    pen = ImageDraw.Draw(image)
    for triangle in (mesh.vertices[mesh.faces][..., :2] * [1, -1]).reshape(-1, 6).tolist():
        pen.polygon(triangle, 1)
    return np.asarray(image)


def apart(a, b):
    """For each set pixel of `a`, the distance to the nearest set pixel of `b`."""
    return ndimage.distance_transform_edt(~b)[a]


def reconstruct(source, output, *more):
    """The command's exit status, in this process and at the quickest quality."""
    return main(["reconstruct", str(source), "-o", str(output), "--quality", "preview", *map(str, more)])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def run(*arguments, **settings):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=300, **settings)


@contextlib.contextmanager
def serving(*arguments, address="127.0.0.1:0", log=None):
    """A real server process, and its address."""
    command = [PROGRAM, "serve", "--bind", address, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[2]
        finally:
            process.kill()


@contextlib.contextmanager
def dead_address():
    """A port that we hold and never listen on."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{holder.getsockname()[1]}"


@contextlib.contextmanager
def opened(kind):
    with zmq.Context.instance().socket(kind) as end:
        end.linger, end.rcvtimeo = 0, 60_000
        yield end


def seen_from(mesh, places, back=False):
    """(N, 3) the texture's colour where rays along z through (N, 2) places first meet the mesh, or last."""
    texture, corners, found = np.asarray(Image.open(io.BytesIO(mesh.texture))), mesh.vertices[mesh.faces], []
    for place in np.asarray(places, float):
        x, y = np.roll(corners[..., :2] - place, -1, 1).transpose(2, 0, 1)
        shares = x * np.roll(y, -1, 1) - y * np.roll(x, -1, 1)
        hits = np.flatnonzero((shares * (-1 if back else 1) >= 0).all(1) & shares.any(1))
        shares = shares[hits] / shares[hits].sum(1, keepdims=True)
        first = ((shares * corners[hits, :, 2]).sum(1) * (-1 if back else 1)).argmax()
        column, row = (shares[first] @ mesh.uvs[hits[first]] * len(texture)).astype(int)
        found.append(texture[-1 - row, column])
    return np.array(found, int)


def validated(*paths):
    """The errors and warnings that Khronos's validator finds in GLB files. scripts/test installs it."""
    script = """
const validator = require("gltf-validator"), fs = require("fs");
Promise.all(process.argv.slice(1).map(path => validator.validateBytes(new Uint8Array(fs.readFileSync(path)))))
    .then(reports => console.log(JSON.stringify(reports.flatMap(report => report.issues.messages))));
"""
    said = subprocess.run(["node", "-e", script, *paths], capture_output=True, check=True).stdout
    return [message for message in json.loads(said) if message["severity"] < 2]


def drum(sides=12):
    """Two n-gons and a ring of quads."""
    angles, ring = np.arange(sides) * 2 * np.pi / sides, np.arange(sides)
    vertices = np.array([(np.cos(a), np.sin(a), z) for z in (-1, 1) for a in angles]) / 2
    loops = [ring[::-1], ring + sides, *((k, (k + 1) % sides, (k + 1) % sides + sides, k + sides) for k in ring)]
    faces = [
        (loop[0], loop[k], loop[k + 1], number) for number, loop in enumerate(loops) for k in range(1, len(loop) - 1)
    ]
    faces = np.random.default_rng(0).permutation(faces)
    mesh = Mesh(vertices, faces[:, :3], polygons=faces[:, 3])
    return replace(mesh, sharp=sharp_edges(mesh))
