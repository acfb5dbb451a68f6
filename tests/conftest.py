import sys

import pytest
from helpers import run, serving

# A CUDA build of torch loads Triton for any optimiser, and that crashes in a process that has run Blender.
sys.modules["triton"] = None


@pytest.fixture(scope="session")
def server():
    with serving() as (_, address):
        yield address


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory):
    """Its address, and its key folder, which allows the client "laptop"."""
    folder = tmp_path_factory.mktemp("keys")
    assert run("keys", folder, "laptop").returncode == 0
    with serving("--keys", folder) as (_, address):
        yield address, folder
