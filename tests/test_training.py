"""Short, real runs of the trainer."""

import csv
import os
import socket
import subprocess
import sys

import pytest
import torch
import trimesh
from helpers import EXAMPLES

import sketchlift
from sketchlift.cli import main
from sketchlift.weights import SHIPPED, load_network
from sketchlift_training.stages import STAGES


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
    before, after = (torch.nn.utils.parameters_to_vector(n.parameters()) for n in (shipped, trained))
    assert 0 < (before - after).norm() < 0.1 * before.norm()
    assert (tmp_path / f"{stage}-sheet.png").exists() and (tmp_path / f"{stage}-losses.png").exists()
    assert len(sketchlift.reconstruct(EXAMPLES / "duck.png", weights=tmp_path, quality="preview").mesh.faces)


def test_the_loss_falls_on_a_batch_that_is_repeated():
    import numpy as np

    from sketchlift_training.optimiser import Optimiser
    from sketchlift_training.sources import Sources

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
