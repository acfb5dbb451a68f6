"""The steps of Set Up. It prints what to show as lines of JSON, and is cancelled by closing its stdin.

Its one argument is a JSON object of the fields of `Order`. Before a download it waits for a byte on stdin.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .builds import TORCH, build_for, pip_arguments
from .downloads import SetUpError, Wheel
from .environment import Environment, variables

_agreed = threading.Event()
_children: list["subprocess.Popen[str]"] = []


@dataclass(frozen=True)
class Order:
    """`wheel` is Sketchlift's and `pip` is pip's. A renewal has no `device`, and keeps to the same kind."""

    home: str
    wheel: str
    pip: str
    device: str | None
    online: bool


def set_up(order: Order) -> None:
    home, own = Path(order.home), Path(order.wheel)
    environment, needs = Environment(home), _needs(own)
    stamp = environment.stamp()
    build = stamp.get("build", "")
    must_resolve = order.device is not None or stamp.get("needs") != needs
    if must_resolve:
        if not order.online:
            raise SetUpError("The server needs a download, so allow online access and press Set Up.")
        build = build_for(order.device or ("cpu" if build == "cpu" else "auto"))
        _bring_libraries(_resolved(order, build), environment, home / "downloads", build)
    _say(message="Unpacking Sketchlift…", share=0.9)
    environment.set_stamp(build=build, **{} if must_resolve else {"needs": needs})
    for name in environment.wheels():
        if name.startswith("sketchlift-"):
            environment.remove(name)
    environment.unpack(own)
    if must_resolve:
        _say(message="Starting it for the first time…", share=0.93)
        _run(["-c", "import sketchlift.service.engine"], environment.folder, "The server does not run here ({}).")
    environment.set_stamp(build=build, needs=needs, wheel=own.name)
    for folder in {home / "downloads", *home.glob("py3*")} - {environment.folder}:
        shutil.rmtree(folder, ignore_errors=True)


def _needs(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        lines = re.findall(r"^Requires-Dist: (.*)", archive.read(name).decode(), re.MULTILINE)
    return [TORCH, *(line.strip() for line in lines if "extra ==" not in line)]


def _resolved(order: Order, build: str) -> list[Wheel]:
    """Pip chooses the wheels from their metadata alone, and follows this machine's own pip settings."""
    _say(message="Finding out what to download…", share=0)
    command = ["-m", "pip", "install", "--dry-run", "--ignore-installed", "--only-binary=:all:", "--quiet"]
    command += ["--report=-", "--use-feature=fast-deps", "--no-input", "--disable-pip-version-check", "--retries=2"]
    failure = "The server's libraries were not found ({}), so check the connection and press Set Up."
    report = json.loads(_run([*command, order.wheel, *pip_arguments(build)], Path(order.pip), failure))
    sources = [each["download_info"] for each in report["install"] if each["metadata"]["name"] != "sketchlift"]
    return [Wheel(each["url"], each["archive_info"].get("hashes", {}).get("sha256")) for each in sources]


def _bring_libraries(wheels: list[Wheel], environment: Environment, downloads: Path, build: str) -> None:
    """What is there keeps working until all has been downloaded."""
    missing = {downloads / wheel.name: wheel for wheel in wheels if not environment.holds(wheel.name)}
    with ThreadPoolExecutor(8) as pool:
        sizes = dict(zip(missing, pool.map(Wheel.size, missing.values())))
    total, fetched = sum(sizes.values()), sum(path.stat().st_size for path in missing if path.exists())
    if missing and (fetched < total or not total):
        _say(message="", share=0, download=_amount(total - fetched), build=build)
        _agreed.wait()
    downloads.mkdir(exist_ok=True)
    advance = _meter("Downloaded {} of " + _amount(total), fetched, total, 0, 0.7)
    for path, wheel in missing.items():
        wheel.fetch(path, sizes[path], advance)

    environment.set_stamp(build=build)
    for name in set(environment.wheels()) - ({wheel.name for wheel in wheels} - {path.name for path in missing}):
        environment.remove(name)
    advance = _meter("Unpacked {} of " + _amount(total), 0, total, 0.7, 0.9)
    for path in missing:
        try:
            environment.unpack(path, advance)
        except zipfile.BadZipFile as error:
            path.unlink()
            raise SetUpError(f"{path.name} came damaged, so press Set Up to fetch it again.") from error
        path.unlink()


def _meter(text: str, done: int, total: int, first: float, last: float) -> Callable[[int], None]:
    """Counts bytes, and shows them a few times a second as a share from `first` to `last`."""
    shown = 0.0

    def advance(count: int) -> None:
        nonlocal done, shown
        done += count
        if time.monotonic() > shown + 0.2:
            shown = time.monotonic()
            _say(message=text.format(_amount(done)), share=first + (last - first) * done / max(total, done, 1))

    advance(0)
    return advance


def _amount(size: int) -> str:
    return f"{size / 1e9:.2f} GB" if size >= 1e9 else f"{size / 1e6:.{int(size < 1e7)}f} MB"


def _run(arguments: list[str], python_path: Path, failure: str) -> str:
    settings = variables(python_path) | {"PYTHONUTF8": "1"}
    pipe, command = subprocess.PIPE, [sys.executable, "-P", *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, env=settings, encoding="utf-8", errors="replace"
    ) as child:
        _children.append(child)
        said, complaints = child.communicate()
    if child.returncode:
        cause = complaints.strip().rpartition("\n")[2].removeprefix("ERROR: ").rstrip(".")
        raise SetUpError(failure.format(cause or f"status {child.returncode}"))
    return said


def _say(**content: object) -> None:
    print(json.dumps(content), flush=True)


def _listen() -> None:
    """Blender holds the other end of stdin, which closes however Blender ends. Any step may be cut short."""
    while os.read(0, 1):
        _agreed.set()
    for child in _children:
        child.kill()
    os._exit(1)


def main() -> int:
    threading.Thread(target=_listen, daemon=True).start()
    order = Order(**json.loads(sys.argv[1]))
    try:
        # The one lock in the standard library that every system has, and that ends with its process.
        lock = sqlite3.connect(Path(order.home, "lock"), timeout=3)
        lock.execute("BEGIN EXCLUSIVE")
        set_up(order)
    except sqlite3.OperationalError as error:
        _say(error=f"Another Blender may be setting up the server ({error}), so wait for it.")
    except SetUpError as error:
        _say(error=str(error))
    except OSError as error:
        _say(error=f"Cannot write in {order.home} ({error.strerror}), so mend that and press Set Up.")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
