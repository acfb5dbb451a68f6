"""Eight clients and 2,000 requests against a server on loopback, with junk, cancels, and a kill and a restart.

Each drawing is at a place of its own, so an answer that went to the wrong client shows. Exits 1 on any fault.
"""

import contextlib
import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import zmq

from sketchlift.wire.client import Call, Remote
from sketchlift.wire.data import Drawings, Options, Request, Result, Segmentation, Strokes
from sketchlift.wire.errors import InputError, SketchliftError
from sketchlift.wire.messages import decode

CLIENTS, REQUESTS, KILLED_AT, WARM_AT = 8, 2000, 300, 700
ACTS = {"reconstruct": 0.3, "segment": 0.35, "vary": 0.1, "cancel": 0.1, "junk": 0.1, "empty": 0.05}
EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.json"))
DRAWINGS = [Strokes.from_lists(json.loads(path.read_text())["strokes"]) for path in EXAMPLES]


def start(address: str) -> tuple[subprocess.Popen[str], str]:
    command = [sys.executable, "-m", "sketchlift", "serve", "--bind", address, "--until-stdin-closes"]
    server = subprocess.Popen(command, stdin=-1, stdout=-1, stderr=subprocess.DEVNULL, text=True)
    assert server.stdout
    return server, server.stdout.readline().split()[2]


def megabytes(server: subprocess.Popen[str]) -> float:
    process = psutil.Process(server.pid)
    return sum(each.memory_info().rss for each in [process, *process.children()]) / 1e6


def send_junk(address: str, rng: np.random.Generator) -> str:
    socket: zmq.Socket = zmq.Context.instance().socket(zmq.DEALER)
    with socket:
        socket.set(zmq.LINGER, 0)
        socket.connect(address)
        socket.send_multipart([rng.bytes(int(rng.integers(200))) for _ in range(rng.integers(1, 4))])
        if not socket.poll(20_000):
            return "junk lost with the server"
        return "junk refused" if decode(socket.recv_multipart()).kind == "error" else "FAULT: junk accepted"


def one_request(remote: Remote, number: int) -> str:
    rng = np.random.default_rng(number)
    act, example = rng.choice(list(ACTS), p=list(ACTS.values())), DRAWINGS[number % len(DRAWINGS)]
    if act == "junk":
        return send_junk(remote.address, rng)
    drawing = Strokes.from_lists([]) if act == "empty" else Strokes(example.points + [2000 * number, 0], example.counts)
    options = Options(quality="standard" if number % 10 == 0 else "preview")
    request = Request(str(act) if act in ("segment", "vary") else "reconstruct", drawing, options=options)
    try:
        if act == "cancel":
            with contextlib.closing(Call(remote, request)) as call:
                while call.server is None:
                    call.poll(0.1)
            return "cancelled"
        answer = remote.ask(request)
    except SketchliftError as error:
        return "empty refused" if act == "empty" and isinstance(error, InputError) else f"error: {error}"
    assert isinstance(answer, Result | Segmentation | Drawings)
    if isinstance(answer, Result):
        points = answer.mesh.vertices
    else:
        points = (answer.lines if isinstance(answer, Segmentation) else answer.each[0]).points
    return f"{act} answered" if round(points[:, 0].mean() / 2000) == number else "FAULT: another's answer"


def main() -> int:
    server, address = start("127.0.0.1:0")
    remote, outcomes, memory = Remote(address, patience=20, deadline=120), Counter[str](), []
    began = time.monotonic()
    try:
        with ThreadPoolExecutor(CLIENTS) as clients:
            for done, outcome in enumerate(clients.map(lambda number: one_request(remote, number), range(REQUESTS))):
                outcomes[outcome] += 1
                if done == KILLED_AT:
                    with server:
                        server.kill()
                    server = start(address)[0]
                if done >= WARM_AT:
                    memory.append(megabytes(server))
    finally:
        with server:
            server.terminate()
    warm, last = np.median(memory[:200]), np.median(memory[-200:])
    print(*(f"{count:5} {outcome}" for outcome, count in sorted(outcomes.items())), sep="\n")
    print(
        f"{time.monotonic() - began:.0f} s; memory {warm:.0f} MB when warm, {last:.0f} at last, peak {max(memory):.0f}"
    )
    return int(last > 1.1 * warm or any("FAULT" in outcome or "did not finish" in outcome for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
