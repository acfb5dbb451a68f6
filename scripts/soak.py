"""Eight clients and 2,000 requests against a server on loopback, with junk, cancels, and a kill and a restart.

Usage: soak.py [COUNT]. Requests are of every kind, and each is its own, so an answer that went to the wrong client
shows. Exits 1 on any fault, or if the server's memory grows or passes 1 GB.
"""

import contextlib
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import zmq
from soak_requests import SHARES, Requests, number_of

from sketchlift.wire.client import Call, Remote
from sketchlift.wire.data import Request, Strokes
from sketchlift.wire.errors import InputError, NoServerError, SketchliftError
from sketchlift.wire.messages import decode

CLIENTS, MOST_MEGABYTES = 8, 1000
ACTS = SHARES | {"cancel": 10, "junk": 10, "empty": 5}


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


def one_request(remote: Remote, requests: Requests, number: int) -> str:
    """The first few are one of each kind."""
    rng, shares = np.random.default_rng(number), np.array(list(ACTS.values()))
    act = list(ACTS)[number if number < len(ACTS) else rng.choice(len(ACTS), p=shares / shares.sum())]
    if act == "junk":
        return send_junk(remote.address, rng)
    try:
        if act == "cancel":
            with contextlib.closing(Call(remote, requests.numbered(str(rng.choice(list(SHARES))), number))) as call:
                while call.server is None:
                    call.poll(0.1)
            return "cancelled"
        empty = Request("reconstruct", Strokes.from_lists([]))
        answer = remote.ask(empty if act == "empty" else requests.numbered(act, number))
    except NoServerError:
        return "lost with the server"
    except SketchliftError as error:
        return "empty refused" if act == "empty" and isinstance(error, InputError) else f"FAULT in {act}: {error}"
    return f"{act} answered" if number_of(act, answer) == number else f"FAULT in {act}: another's answer"


def main(count: int) -> int:
    server, address = start("127.0.0.1:0")
    remote, outcomes, memory = Remote(address, patience=60, silence=60, deadline=240), Counter[str](), []
    began = time.monotonic()
    try:
        with ThreadPoolExecutor(CLIENTS) as clients:
            for done, outcome in enumerate(clients.map(partial(one_request, remote, Requests(remote)), range(count))):
                outcomes[outcome] += 1
                if done == round(0.15 * count):
                    with server:
                        server.kill()
                    server = start(address)[0]
                memory.append(megabytes(server))
    finally:
        with server:
            server.terminate()
    tenths = np.array_split(memory, 10)
    warm, last, peak = np.median(tenths[4]), np.median(tenths[-1]), max(memory)
    print(*(f"{times:5} {outcome}" for outcome, times in sorted(outcomes.items())), sep="\n")
    print(f"{time.monotonic() - began:.0f} s; memory {warm:.0f} MB when warm, {last:.0f} at last, peak {peak:.0f}")
    return int(last > 1.1 * warm or peak > MOST_MEGABYTES or any("FAULT" in outcome for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 2000))
