"""A real server on real sockets."""

import contextlib
import signal
import socket
import subprocess
import sys

import msgpack
import numpy as np
import pytest
import zmq
from helpers import EXAMPLES, dead_address, drawn, example, run, serving

import sketchlift
from sketchlift.wire.client import Call
from sketchlift.wire.data import Options, Strokes
from sketchlift.wire.errors import NoServerError, VersionError
from sketchlift.wire.messages import PROTOCOL, Message, decode, encode, request_message

BEAR = Strokes.from_lists(example("bear"))


@contextlib.contextmanager
def opened(kind):
    with zmq.Context.instance().socket(kind) as end:
        end.linger, end.rcvtimeo = 0, 60_000
        yield end


@pytest.fixture
def raw(server):
    with opened(zmq.DEALER) as end:
        end.connect(server)
        yield end


def finish(call):
    with contextlib.closing(call):
        while (result := call.poll(0.1)) is None:
            pass
    return result


@pytest.mark.parametrize("source", [EXAMPLES / "duck.png", example("bear"), drawn(example("mug"))], ids=type)
def test_a_server_gives_what_this_process_gives(server, source):
    here, there = (sketchlift.reconstruct(source, quality="preview", server=where) for where in (None, server))
    assert np.array_equal(here.mesh.faces, there.mesh.faces)
    assert np.allclose(here.mesh.vertices, there.mesh.vertices, atol=1e-3)
    assert here.category == there.category


def test_a_call_to_a_server_and_help_never_import_torch(server, tmp_path):
    arguments = ["reconstruct", str(EXAMPLES / "duck.png"), "-o", str(tmp_path / "duck.glb"), "--server", server]
    script = f"import sys; from sketchlift.cli import main; print(main({arguments}), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["0", "False"]
    assert (tmp_path / "duck.glb").exists()


def test_handshakes_are_answered_while_it_works_and_replies_name_their_requests(raw):
    for name in ("first", "second"):
        raw.send_multipart(encode(request_message(name, BEAR, None, Options(quality="high"))))
    raw.send_multipart(encode(Message("hello", "third")))
    replies = [decode(raw.recv_multipart()) for _ in range(3)]
    assert {r.id: r.kind for r in replies} == {"first": "result", "second": "result", "third": "hello"}
    assert replies[-1].id == "second"


def header(**fields):
    return msgpack.packb({"protocol": PROTOCOL, "kind": "reconstruct", "id": "x", "body": {}, "arrays": []} | fields)


@pytest.mark.parametrize(
    "frames",
    [
        [b""],
        [b"\xc1 junk"],
        [msgpack.packb([1, 2])],
        [header()],
        [header(kind="dance")],
        [header(arrays=[["drawing.pixels", "|O", [1]]]), b"12345678"],
        [header(arrays=[["drawing.pixels", "|u1", [9, 9]]]), b"short"],
        [header(arrays=[["drawing.pixels", "<f4", [1, 1]]]), b"1234"],
        [header(arrays=[["drawing.file", "|u1", [1]]], body={"options": {"quality": []}}), b"1"],
        [header(arrays=[["drawing.points", "<f8", [2, 2]], ["drawing.counts", "<i4", [1]]]), bytes(32), b"9999"],
    ],
)
def test_a_malformed_message_gets_an_error_and_the_server_goes_on(raw, frames):
    raw.send_multipart(frames)
    assert decode(raw.recv_multipart()).body["code"] in ("protocol", "input")
    raw.send_multipart(encode(Message("hello", "next")))
    assert decode(raw.recv_multipart()).kind == "hello"


def test_a_version_mismatch_says_which_side_to_update(raw):
    raw.send_multipart(encode(Message("hello", "x", protocol=PROTOCOL + 1)))
    assert "update the server" in decode(raw.recv_multipart()).body["message"]
    with opened(zmq.ROUTER) as newer:
        call = Call(f"127.0.0.1:{newer.bind_to_random_port('tcp://127.0.0.1')}", BEAR, None, Options(), patience=60)
        call.poll()
        newer.send_multipart([newer.recv_multipart()[0], *encode(Message("hello", "hello", protocol=PROTOCOL + 1))])
        with pytest.raises(VersionError, match="update the add-on"):
            finish(call)


@pytest.mark.parametrize(("instances", "cause"), [(["a"], "stopped answering"), (["a", "b"], "restarted")])
def test_a_server_that_dies_or_restarts_does_not_hang_the_client(instances, cause):
    with opened(zmq.ROUTER) as fake:
        address = f"127.0.0.1:{fake.bind_to_random_port('tcp://127.0.0.1')}"
        call = Call(address, BEAR, None, Options(), patience=60, silence=1)
        with pytest.raises(NoServerError, match=cause), contextlib.closing(call):
            for _ in range(600):
                call.poll(0.05)
                if instances and fake.poll(0) and decode((frames := fake.recv_multipart())[1:]).kind == "hello":
                    fake.send_multipart([frames[0], *encode(Message("hello", "hello", {"instance": instances.pop(0)}))])


def test_a_missing_server_is_one_sentence_even_for_a_folder(tmp_path):
    with dead_address() as address:
        done = run("reconstruct", EXAMPLES, "-o", tmp_path / "out", "--server", address)
    assert done.returncode == 1
    assert done.stderr == f"No server answers at {address}, so start one with 'sketchlift serve'.\n"
    assert not list(tmp_path.iterdir())


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        address = f"tcp://127.0.0.1:{holder.getsockname()[1]}"
        done = run("serve", "--bind", address)
    assert (done.returncode, done.stderr) == (1, f"Cannot listen on {address}: address already in use.\n")


@pytest.mark.parametrize("address", ["tcp://0.0.0.0:0", "tcp://*:0", "ipc://socket", "127.0.0.1:99999"])
def test_only_loopback_addresses_are_accepted(address):
    from sketchlift.wire.address import loopback

    with pytest.raises(sketchlift.InputError):
        loopback(address)


@pytest.mark.parametrize(
    "end", [lambda p: p.send_signal(signal.SIGTERM), lambda p: p.stdin.close()], ids=["term", "eof"]
)
def test_it_stops_cleanly_when_told_to_or_when_its_parent_goes(end):
    with serving("--until-stdin-closes") as (process, _):
        end(process)
        assert process.wait(60) == 0
