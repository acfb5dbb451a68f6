import pytest
from helpers import run, serving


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
