"""A keyed server, on loopback."""

import json

import pytest
import zmq
from helpers import example, opened

import sketchlift
from sketchlift.cli import main
from sketchlift.wire.address import checked
from sketchlift.wire.client import Remote
from sketchlift.wire.messages import Message, encode


def test_an_allowed_client_is_served(keyed_server):
    address, folder = keyed_server
    assert sketchlift.segment(example("mug"), server=address, key=folder / "laptop.key").category == "vessel"


@pytest.mark.parametrize("kind", ["no key", "a key that is not allowed", "the wrong server's key", "a password"])
def test_any_other_client_gets_nothing(keyed_server, kind):
    address, folder = keyed_server
    laptop = json.loads((folder / "laptop.key").read_text())
    with opened(zmq.DEALER) as end:
        if kind == "a password":
            end.plain_username, end.plain_password = b"laptop", b"secret"
        elif kind != "no key":
            stranger, stranger_secret = zmq.curve_keypair()
            secret = stranger_secret if "not allowed" in kind else laptop["secret"].encode()
            end.curve_secretkey, end.curve_publickey = secret, zmq.curve_public(secret)
            end.curve_serverkey = laptop["server"].encode() if "not allowed" in kind else stranger
        end.connect(address)
        end.send_multipart(encode(Message("hello", "x")), zmq.NOBLOCK)
        assert Remote(address, folder / "laptop.key", patience=60).about()["device"]
        assert not end.poll(1000)


def test_clients_can_be_added_and_removed_while_it_runs(keyed_server):
    address, folder = keyed_server
    assert main(["keys", str(folder), "guest"]) == 0
    assert Remote(address, folder / "guest.key", patience=60).about()["device"]
    (folder / "allowed/guest.pub").unlink()
    with pytest.raises(sketchlift.NoServerError, match="does not accept this key"):
        Remote(address, folder / "guest.key", patience=1).about()


def test_keys_are_private_and_never_overwritten(tmp_path):
    assert main(["keys", str(tmp_path), "one"]) == 0
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert [main(["keys", str(tmp_path), name]) for name in ("one", "server", "../out", "two")] == [1, 1, 1, 0]
    assert all(path.read_bytes() == content and not path.stat().st_mode & 0o077 for path, content in before.items())


@pytest.mark.parametrize("address", ["tcp://0.0.0.0:1", "tcp://*:1", "studio.invalid:1", "127.0.0.1.invalid:1"])
def test_an_address_beyond_loopback_needs_keys(address):
    """Only the check is run: no socket is opened."""
    with pytest.raises(sketchlift.InputError, match="needs keys"):
        checked(address, keyed=False)
    assert checked(address, keyed=True).endswith(":1")
