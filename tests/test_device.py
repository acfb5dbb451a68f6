"""Choosing a device. There is no GPU here, so torch is told that there is one, and really fails to use it."""

import subprocess
import sys

import pytest
import torch
from helpers import EXAMPLES, dead_address, oval, reconstruct

import sketchlift
from sketchlift.commands.cluster import lanes
from sketchlift.networks import device
from sketchlift.service.engine import respond
from sketchlift.wire.data import Options, Request, Strokes
from sketchlift.wire.payloads import request_message

pytestmark = pytest.mark.skipif(device.chosen("auto") != "cpu", reason="It pretends that there is a GPU.")


@pytest.fixture
def working_gpu(monkeypatch):
    """One that passes the first trial, of the kind that is given."""
    monkeypatch.setattr(device, "_given_up", [])
    monkeypatch.setattr(device, "_fault", lambda name: "")
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    return lambda name: monkeypatch.setattr(device, "_present", lambda: name)


def full_gpu():
    if device.best_device().type == "cuda":
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")
    return "done"


def test_a_card_that_torch_cannot_use_is_mentioned_once_and_fails_the_doctor(tmp_path):
    script = """
import sys, torch
torch.cuda.is_available = lambda: True
from sketchlift.cli import main
for name in ("a.ply", "b.ply"):
    assert main(["reconstruct", sys.argv[1], "-o", name, "--quality", "preview"]) == 0
assert main(["reconstruct", sys.argv[1], "-o", "c.ply", "--device", "cuda"]) == 1
assert main(["doctor", "--server", sys.argv[2]]) == 1
"""
    with dead_address() as nowhere:
        command = [sys.executable, "-c", script, EXAMPLES / "mug.json", nowhere]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and sorted(path.name for path in tmp_path.iterdir()) == ["a.ply", "b.ply"], done.stderr
    fell_back, refused = done.stderr.splitlines()
    assert "so the CPU is used" in fell_back and "cuda cannot be used" in refused
    assert f"device      {fell_back}" in done.stdout


def test_work_that_fills_the_gpu_is_done_again_on_the_cpu_which_is_then_kept(working_gpu, caplog):
    working_gpu("cuda")
    assert [device.on_device("auto", full_gpu) for _ in range(2)] == ["done", "done"]
    assert caplog.messages == ["The GPU failed (CUDA out of memory), so the CPU is used."] == [device.notice()]
    assert device.chosen("auto") == "cpu"


def test_a_gpu_that_was_asked_for_is_never_swapped_and_none_is_blamed_for_a_bug(working_gpu):
    working_gpu("cuda")
    with pytest.raises(sketchlift.SketchliftError, match=r"cuda failed \(CUDA out of memory"):
        device.on_device("cuda", full_gpu)
    with pytest.raises(RuntimeError, match="size"):
        device.on_device("auto", lambda: torch.ones(2) + torch.ones(3))
    assert device.chosen("auto") == "cuda" and device.on_device("cpu", full_gpu) == "done"


def test_mps_gets_only_work_whose_shapes_never_change(working_gpu):
    working_gpu("mps")
    assert (device.best_device().type, device.best_device(fixed_shapes=True).type) == ("cpu", "mps")


def test_the_cpu_can_be_chosen_over_a_gpu_everywhere(working_gpu, tmp_path):
    working_gpu("cuda")
    assert reconstruct(EXAMPLES / "mug.json", tmp_path / "mug.ply", "--device", "cpu") == 0
    assert len(sketchlift.vary([oval(0, 0, 50)], device="cpu", count=1)) == 1

    def on_a_cpu_server(name):
        request = Request("segment", Strokes.from_lists([oval(0, 0, 50)]), options=Options(device=name))
        return respond(request_message("", request), None, device="cpu")

    assert on_a_cpu_server("auto").kind == "parts"
    assert "started for cpu" in on_a_cpu_server("cuda").body["message"]
    assert not device.notice()


def test_ray_tasks_share_the_gpus_and_other_cores_still_work():
    nodes = [{"CPU": 6, "GPU": 1}, {"CPU": 2, "GPU": 2}, {"CPU": 3}]
    assert sorted(lanes(nodes, "auto")) == [(0, "cpu")] * 10 + [(0.25, "auto")] * 12
    assert lanes(nodes, "cuda") == [(0.25, "cuda")] * 12 and lanes(nodes, "cpu") == [(0, "cpu")] * 22
    with pytest.raises(sketchlift.InputError, match="no GPU"):
        lanes(nodes[2:], "cuda")
