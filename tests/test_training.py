"""Short, real runs of the trainer."""

import csv
import json
import multiprocessing
import os
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
import torch
import trimesh
from helpers import EXAMPLES
from safetensors.torch import save_file

import sketchlift
from sketchlift.cli import main
from sketchlift.networks.weights import SHIPPED, load_network, save_network
from sketchlift_training.feed import batches
from sketchlift_training.growing import grown
from sketchlift_training.optimiser import Optimiser
from sketchlift_training.sources import Sources, held_back
from sketchlift_training.stages import STAGES
from sketchlift_training.trainer import _samples


def arguments(folder, stage="views", *more):
    return ["train", "-o", str(folder), "--stage", stage, "--minutes", "0.02", "--batch", "2", *map(str, more)]


@pytest.mark.parametrize("stage", STAGES)
def test_a_run_needs_no_data_starts_from_the_shipped_weights_and_resumes(tmp_path, stage):
    kind = STAGES[stage].network
    shipped, seen_before = load_network(kind, SHIPPED)
    assert main(arguments(tmp_path, stage)) == 0
    trained, seen = load_network(kind, tmp_path)
    assert main(arguments(tmp_path, stage, "--from", "scratch")) == 0

    assert seen_before < seen < load_network(kind, tmp_path)[1]
    names = list(dict(shipped.named_parameters()))
    before, after = (torch.cat([n.get_parameter(name).ravel() for name in names]) for n in (shipped, trained))
    assert 0 < (before - after).norm() < 0.1 * before.norm()
    assert (tmp_path / f"{stage}-sheet.png").exists() and (tmp_path / f"{stage}-losses.png").exists()
    assert len(sketchlift.reconstruct(EXAMPLES / "duck.png", weights=tmp_path, quality="preview").mesh.faces)


def test_a_run_gives_the_view_network_shading_layers_which_only_paint_reaches(tmp_path):
    assert main(arguments(tmp_path, "views", "--painted", 1)) == 0
    network = load_network(STAGES["views"].network, tmp_path)[0]
    assert network.shading.last.weight.any()
    x, y = np.mgrid[-100:100, -100:100]
    ball = np.where((np.hypot(x, y) < 80)[..., None], [130, 90, 60] + x[..., None] // 2, 255).astype(np.uint8)

    def meshes(strength):
        torch.nn.init.constant_(network.shading.last.weight, strength)
        save_network(network, folder := tmp_path / str(strength), 1)
        drawings = ball, EXAMPLES / "bear.json"
        return [sketchlift.reconstruct(each, weights=folder, quality="preview").mesh.vertices for each in drawings]

    assert [np.array_equal(*pair) for pair in zip(meshes(0), meshes(0.001))] == [False, True]


def test_the_loss_falls_on_a_batch_that_is_repeated():
    torch.manual_seed(0)
    stage = STAGES["views"]
    samples = stage.samples(Sources([], []), np.random.default_rng(0))
    batch = torch.utils.data.default_collate([next(samples) for _ in range(2)])._asdict()
    network = stage.network(width=16, depth=1).to(memory_format=torch.channels_last)
    optimiser, totals = Optimiser(network), []
    optimiser.rate.fill_(0.004)
    for _ in range(40):
        totals.append(sum(stage.losses(stage.predict(network, batch), batch).values()))
        totals[-1].backward()
        optimiser.step()
        network.zero_grad()
    assert totals[-1] < 0.5 * totals[0]


def test_two_processes_under_torchrun_train_one_network_on_a_folder_of_meshes(tmp_path):
    trimesh.creation.box().export(tmp_path / "box.obj")
    (tmp_path / "broken.obj").write_text("nothing")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    more = ["--from", "scratch", "--width", 16, "--depth", 1, "--shapes", tmp_path, "--minutes", 1e-6, "--batch", 3]
    command = [sys.executable, *launch, "-m", "sketchlift", *arguments(tmp_path / "run", "views", *more)]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    with (tmp_path / "run/views-losses.csv").open() as table:
        assert [row["samples"] for row in csv.DictReader(table)] == ["6"]


@pytest.mark.parametrize("option", ["--shapes", "--sketches", "--from"])
def test_a_folder_with_nothing_in_it_is_explained_before_anything_is_written(tmp_path, capsys, option):
    assert main(arguments(tmp_path / "run", "views", option, tmp_path)) == 1
    assert str(tmp_path) in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_workers_feed_a_pool_with_ever_new_samples_and_end_with_it():
    feed = batches(partial(_samples, STAGES["views"], Sources([], []), [0]), 32, 1, torch.device("cpu"))
    with closing(feed):
        drawn = [next(feed) for _ in range(40)]
    assert not multiprocessing.active_children()
    assert len({ink.numpy().tobytes() for batch in drawn for ink in batch["ink"]}) > 128
    for batch in drawn:
        rows_with_ink, rows_with_shape = batch["ink"].any(2).sum(1), batch["maps"][:, 0].gt(0).any(2).sum(1)
        assert (rows_with_ink / 2 - rows_with_shape).abs().median() < 6


def test_a_mirrored_sample_is_as_easy_as_the_sample_itself():
    stage, network = STAGES["views"], load_network(STAGES["views"].network, SHIPPED)[0].eval()
    batch = next(batches(partial(_samples, stage, Sources([], []), [0]), 16, 0, torch.device("cpu")))
    with torch.no_grad():
        plain, mirrored = (stage.losses(stage.predict(network, b), b) for b in (batch, stage.varied(batch)))
    assert not torch.equal(batch["ink"], stage.varied(batch)["ink"])
    for term in ("depth", "normal", "camera"):
        assert float(mirrored[term]) == pytest.approx(float(plain[term]), rel=0.2)


def test_weights_in_the_first_format_open_whole(tmp_path):
    """Their view network had no attention among its pixels, and no word for it."""
    old = STAGES["views"].network(width=16, depth=1, mixing=0)
    about = {"format": 1, "network": {"width": 16, "depth": 1}, "samples": 7}
    save_file(old.state_dict(), tmp_path / "views.safetensors", {"sketchlift": json.dumps(about)})
    opened, samples = load_network(type(old), tmp_path)
    assert samples == 7 and all(torch.equal(old.state_dict()[k], v) for k, v in opened.state_dict().items())


@pytest.mark.parametrize("sizes", [{"wider": 16}, {"depth": 8}, {"finer": 1}, {"wider": 8, "depth": 7, "finer": 2}])
def test_a_grown_network_starts_by_giving_what_the_shipped_one_gives(tmp_path, sizes):
    stage, old = STAGES["views"], load_network(STAGES["views"].network, SHIPPED)[0].eval()
    save_network(grown(old, **sizes), tmp_path, 1)
    new = load_network(stage.network, tmp_path)[0].eval()
    batch = next(batches(partial(_samples, stage, Sources([], []), [0]), 1, 0, torch.device("cpu")))
    before, after = (stage.predict(network, batch) for network in (old, new))
    assert torch.allclose(before.maps.stacked(), after.maps.stacked(), atol=1e-3)
    assert torch.allclose(before.azimuth, after.azimuth, atol=1e-3)

    sum(stage.losses(after, batch).values()).backward()
    silent = [(w.grad[w == 0] != 0).sum() for w in new.parameters() if w.grad is not None]
    assert sum(silent) > 3000  # What was added is listened to after one step.


def test_a_lean_network_learns_the_way_that_previews_take_and_no_other_takes_it():
    ink = torch.from_numpy(np.random.default_rng(0).random((1, 1, 256, 256)) < 0.03).float().repeat(2, 1, 1, 1)
    given, kind = (ink, 0 * ink, *torch.full((2, 2), -1)), STAGES["views"].network
    plain = kind(width=16, depth=2).eval()
    lean = grown(plain, lean=1).eval()
    whole, quick, mixed = (lean(*given, way).azimuth for way in (False, True, torch.tensor([True, False])))
    assert torch.allclose(mixed, torch.stack([quick[0], whole[1]]), atol=1e-5) and not torch.allclose(quick, whole)
    assert torch.equal(plain(*given, True).azimuth, whole)


def test_a_run_keeps_its_best_weights_and_goes_on_with_its_optimiser(tmp_path):
    small = arguments(
        tmp_path, "views", "--from", "scratch", "--width", 16, "--depth", 1, "--minutes", 1e-6, "--rate", 0.1
    )
    for _ in range(3):
        assert main(small) == 0
    state = torch.load(tmp_path / "views-state.pt", weights_only=True)
    assert state["steps"] == 3 == max(each["step"] for each in state["optimiser"]["adam"].values())
    with (tmp_path / "views-held-back.csv").open() as table:
        scores = [(float(row["loss"]), int(row["samples"])) for row in csv.DictReader(table)]
    assert min(scores)[0] < scores[0][0]
    assert load_network(STAGES["views"].network, tmp_path / "best")[1] == min(scores)[1]


def test_what_is_held_back_is_never_trained_on_and_is_the_same_in_every_run():
    groups = [f"group {k // 3}" for k in range(900)]
    taught, held = held_back(groups, str.encode)
    assert 0 < len(held) < 60 and len(taught) + len(held) == 900 and not set(taught) & set(held)
    assert set(held_back(groups[::-1], str.encode)[1]) == set(held)
