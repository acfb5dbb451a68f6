"""Keys and weights that release 0.1.0 wrote. Its .blend file is opened in blender/test_old_files.py."""

import gzip
import re

import pytest
import torch
from helpers import ROOT, serving

from sketchlift.networks.weights import load_network
from sketchlift.variants.network import SketchVAE
from sketchlift.views.network import ViewNet
from sketchlift.wire.client import Remote

FIXTURES = ROOT / "tests" / "fixtures"


def test_old_keys_still_let_their_client_in():
    with serving("--keys", FIXTURES / "keys") as (_, address):
        assert Remote(address, FIXTURES / "keys" / "laptop.key", patience=60).about()["device"]


@pytest.mark.parametrize("kind", [SketchVAE, ViewNet])
def test_old_weights_load_whole(kind, tmp_path):
    """Each of their parameters counts from -3/64 to 3/64, over and over."""
    name = f"{kind.stage}.safetensors"
    (tmp_path / name).write_bytes(gzip.decompress((FIXTURES / f"{name}.gz").read_bytes()))
    network, samples = load_network(kind, tmp_path)
    assert samples == 1234 and network.config["depth"] == 1
    for values in network.parameters():
        assert torch.equal(values.ravel(), (torch.arange(values.numel()) % 7 - 3) / 64)


def test_the_fixtures_name_no_folder_of_the_machine_that_made_them():
    for path in [*FIXTURES.glob("*.blend"), *FIXTURES.glob("*.gz")]:
        assert not re.search(rb"/(tmp|work|root|home|Users)\b", gzip.decompress(path.read_bytes()))
