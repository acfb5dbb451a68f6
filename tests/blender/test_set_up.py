"""Set Up in a Blender with no `sketchlift` on PATH, from an index on loopback.

Its wheels have the names of Sketchlift's libraries and none of their code. Torch's is a few megabytes of noise. To let
the server run, a newer one of tqdm lends the environment this one's packages.
"""

import hashlib
import importlib
import io
import os
import platform
import random
import shutil
import subprocess
import sysconfig
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import requires
from pathlib import Path
from types import SimpleNamespace

import bpy
import psutil
import pytest
from helpers import dead_address, oval
from packaging.requirements import Requirement
from packaging.tags import cpython_tags
from packaging.utils import parse_wheel_filename
from scenes import assert_refused, meshes, pencil


def wheel(name, version, files):
    stem = f"{name.replace('-', '_')}-{version}"
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path, data in (files | {f"{stem}.dist-info/{key}": text for key, text in about.items()}).items():
            archive.writestr(path, data)
    file = f"{stem}-py3-none-any.whl"
    return {file: content.getvalue(), f"{file}.metadata": about["METADATA"].encode()}


class Index(BaseHTTPRequestHandler):
    """One page links to every wheel. The first download of a large file stalls half way."""

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        files, name = self.server.files, self.path.rpartition("/")[2].replace("%2B", "+")
        link = '<a href="/{0}#sha256={1}" data-core-metadata="true">{0}</a>'
        page = "".join(link.format(k, hashlib.sha256(v).hexdigest()) for k, v in files.items() if k.endswith(".whl"))
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        content = files.get(name, page.encode())[start:]
        self.server.asked.append((self.command, name, start))
        self.send_response(206 if start else 200)
        self.send_header("Content-Type", "application/zip" if name in files else "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET" and not start and len(content) > 3e6 and not self.server.go_on.is_set():
            self.wfile.write(content[:2_000_000])
            self.server.go_on.wait()
        elif self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def index(addon, preferences, monkeypatch):
    needs = [need for need in map(Requirement, requires("sketchlift")) if "extra" not in str(need.marker)]
    least = {need.name: min((each.version for each in need.specifier), default="1") for need in needs}
    files = wheel("torch", addon.provisioning.builds.TORCH + "+cpu", {"noise": random.Random(0).randbytes(4_000_000)})
    for name in least.keys() - {"torch"}:
        files |= wheel(name, least[name], {f"stub_{name}/old.txt": ""})
    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server, dead_address() as preferences.address:
        server.files, server.asked, server.go_on = files, [], threading.Event()
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        settings = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_NO_CACHE_DIR": "1", "PATH": ""}
        for name, value in (settings | {"SKETCHLIFT_TORCH_INDEX": url}).items():
            monkeypatch.setenv(name, value)
        preferences.program = ""
        yield server
        server.go_on.set()
        server.shutdown()
    addon.work.setting_up.stop()
    bpy.context.preferences.system.use_online_access = False
    shutil.rmtree(addon.work.setting_up.environment().folder.parent, ignore_errors=True)


def looked_until(setting_up, condition):
    deadline = time.monotonic() + 120
    while setting_up.look() and not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert condition(), setting_up.state.shown


def test_it_asks_first_stops_goes_on_makes_a_mesh_and_renews_itself_offline(addon, index):
    setting_up, is_offered = addon.work.setting_up, addon.ui.set_up.is_needed
    state, folder = setting_up.state, setting_up.environment().folder
    pencil([oval(0, 0, 100)])
    bpy.context.scene.sketchlift.quality = "preview"
    assert_refused(addon, "press Set Up")
    with pytest.raises(RuntimeError, match="allow online access"):
        bpy.ops.sketchlift.set_up()
    assert is_offered() and not index.asked

    bpy.context.preferences.system.use_online_access = True
    setting_up.begin("auto")
    looked_until(setting_up, lambda: state.shown.download)
    assert state.shown.download == "4.0 MB"
    assert not [name for verb, name, _ in index.asked if verb == "GET" and name.endswith(".whl")]
    assert_refused(addon, "press Download")

    bpy.ops.sketchlift.download()
    looked_until(setting_up, lambda: sum(path.stat().st_size for path in folder.parent.glob("*/torch-*")) == 2e6)
    worker = state.job.process.pid
    bpy.ops.sketchlift.stop_set_up()
    looked_until(setting_up, lambda: not state.job)
    assert not psutil.pid_exists(worker) and not state.shown.error and not setting_up.is_current()

    # With none of the real libraries the server cannot run, which shows that Blender's own packages are hidden.
    with pytest.raises(RuntimeError, match=r"does not run here .*No module named"):
        bpy.ops.sketchlift.set_up()
    torch_downloads = [
        start for verb, name, start in index.asked if verb == "GET" and name.endswith("cpu-py3-none-any.whl")
    ]
    assert torch_downloads == [0, 2_000_000] and not setting_up.is_current() and is_offered()

    index.files |= wheel("tqdm", "999", {"lender.pth": sysconfig.get_path("purelib")})
    index.asked.clear()
    bpy.ops.sketchlift.set_up()
    assert {name for _, name, _ in index.asked if name.endswith(".whl")} == {"tqdm-999-py3-none-any.whl"}
    assert not (folder / "stub_tqdm").exists() and not (folder.parent / "downloads").exists()

    # An update brings a wheel of another name.
    own = next(Path(addon.__file__).parent.glob("server/sketchlift-*.whl"))
    own.rename(own.with_name(own.name.replace("-py3-", "b-py3-")))
    (folder / "sketchlift" / "cli.py").write_text("raise SystemExit('This is the old version.')")
    bpy.context.preferences.system.use_online_access = False
    index.asked.clear()
    assert not setting_up.is_current()
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh"] and not index.asked and not is_offered()


def test_a_damaged_download_is_thrown_away(addon, index, tmp_path):
    downloads = importlib.import_module(f"{addon.__name__}.provisioning.downloads")
    name = next(name for name in index.files if name.startswith("scipy"))
    wrong = downloads.Wheel(f"http://127.0.0.1:{index.server_port}/{name}", "0" * 64)
    with pytest.raises(downloads.SetUpError, match=r"scipy .*damaged"):
        wrong.fetch(tmp_path / name, wrong.size(), lambda count: None)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("card", "device", "build"),
    [
        ("581.29, 8.6", "auto", "cu132"),
        ("581.29, 8.6", "cpu", "cpu"),
        ("581.29, 6.1", "auto", "cpu"),
        ("550.54.15, 8.9", "cuda", "cpu"),
        ("470.256.02, 3.5", "auto", "cpu"),
        ("No devices were found", "auto", "cpu"),
    ],
)
def test_the_build_of_torch_fits_the_card_and_its_driver(installed, monkeypatch, card, device, build):
    monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: f"{card}\r\n".encode())
    assert installed.provisioning.builds.build_for(device) == build


@pytest.mark.parametrize(("system", "machine"), [("darwin", "x86_64"), ("win32", "ARM64")])
def test_a_machine_that_torch_is_not_built_for_is_sent_to_another(installed, monkeypatch, system, machine):
    monkeypatch.setattr(installed.provisioning.builds, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(platform, "machine", lambda: machine)
    with pytest.raises(RuntimeError, match="another machine"):
        bpy.ops.sketchlift.set_up()


@pytest.mark.parametrize("minor", [11, 12, 13, 14, 15])
def test_the_zip_has_wheels_for_each_python_that_blenders_are_built_on(extension_zip, minor):
    fitting = set(cpython_tags((3, minor)))
    names = [Path(name).name for name in zipfile.ZipFile(extension_zip).namelist() if name.startswith("wheels/")]
    assert sorted(name for name, *_, tags in map(parse_wheel_filename, names) if tags & fitting) == ["msgpack", "pyzmq"]
