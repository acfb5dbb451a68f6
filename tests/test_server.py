"""A real server on real sockets."""

import contextlib
import io
import itertools
import signal
import socket
import subprocess
import sys

import msgpack
import numpy as np
import psutil
import pytest
import torch
import zmq
from helpers import EXAMPLES, dead_address, drawn, example, is_sound, opened, reconstruct, run, serving, slow_svg
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.service.scheduler import Job, Scheduler
from sketchlift.service.worker import Engine, Worker
from sketchlift.wire.client import Call, Remote
from sketchlift.wire.data import Options, Request, Strokes
from sketchlift.wire.errors import SketchliftError, VersionError
from sketchlift.wire.messages import MOST_BYTES, PROTOCOL, Message, decode, encode
from sketchlift.wire.payloads import request_message

BEAR = Strokes.from_lists(example("bear"))
QUICK, SLOW = Request("segment", BEAR), Request("reconstruct", BEAR, options=Options(quality="high"))


def finish(call):
    with contextlib.closing(call):
        while (answer := call.poll(0.1)) is None:
            pass
    return answer


def under_way(call):
    while call.progress == "waiting":
        assert call.poll(0.05) is None
    return call


def last_replies(end, count):
    replies = (decode(end.recv_multipart()) for _ in range(10_000))
    return [next(reply for reply in replies if reply.kind != "progress") for _ in range(count)]


@pytest.fixture
def raw(server):
    with opened(zmq.DEALER) as end:
        end.connect(server)
        yield end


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
    assert last_replies(raw, 1)[0].body["code"] in ("protocol", "input")
    raw.send_multipart(encode(Message("hello", "next")))
    assert decode(raw.recv_multipart()).kind == "hello"


def test_a_version_mismatch_says_which_side_to_update(raw):
    raw.send_multipart(encode(Message("hello", "x", protocol=PROTOCOL + 1)))
    assert "update the server" in decode(raw.recv_multipart()).body["message"]
    with opened(zmq.ROUTER) as newer:
        call = Call(Remote(f"127.0.0.1:{newer.bind_to_random_port('tcp://127.0.0.1')}", patience=60), QUICK)
        call.poll()
        newer.send_multipart([newer.recv_multipart()[0], *encode(Message("hello", "hello", protocol=PROTOCOL + 1))])
        with pytest.raises(VersionError, match="update the add-on"):
            finish(call)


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


@pytest.mark.parametrize(
    "end", [lambda p: p.send_signal(signal.SIGTERM), lambda p: p.send_signal(signal.SIGINT), lambda p: p.stdin.close()]
)
def test_it_stops_cleanly_when_told_to_or_when_its_parent_goes(end):
    with serving("--until-stdin-closes") as (process, _):
        (engine,) = psutil.Process(process.pid).children()
        end(process)
        assert process.wait(60) == 0
        assert not engine.is_running()


def test_every_kind_of_request_gives_through_a_server_what_it_gives_here(server):
    here, there = ({"server": where} for where in (None, server))
    assert sketchlift.segment(BEAR, **here).parts == sketchlift.segment(BEAR, **there).parts
    assert np.allclose(*(sketchlift.vary(BEAR, count=3, seed=4, **s)[2].points for s in (here, there)), atol=0.01)
    assert np.allclose(*(np.ptp(sketchlift.redraw(BEAR, **s)["top"].points, axis=0) for s in (here, there)), atol=1)


def test_an_edited_cloud_is_rebuilt_in_its_own_frame(server):
    cloud = sketchlift.reconstruct(BEAR, frame="sketch", quality="preview").cloud
    head = cloud.points[:, 1] > -190
    edited = sketchlift.PointCloud(
        np.r_[cloud.points, cloud.points[head] + [400, 0, 0]], np.r_[cloud.normals, cloud.normals[head]]
    )
    mesh = sketchlift.rebuild(edited, server=server)
    assert is_sound(mesh)
    assert mesh.vertices.max(0) == pytest.approx(edited.points.max(0), abs=8)
    with pytest.raises(sketchlift.InputError, match="not finite"):
        sketchlift.rebuild(sketchlift.PointCloud(cloud.points * np.nan, cloud.normals), server=server)


def test_progress_names_each_step_and_heartbeats_are_answered_meanwhile(raw):
    raw.send_multipart(encode(request_message("job", SLOW)))
    raw.send_multipart(encode(Message("hello", "beat", {"request": "job"})))
    replies = [decode(raw.recv_multipart()) for _ in range(8)]
    assert [r.body["step"] for r in replies if r.kind == "progress"] == [
        "sketch",
        "parts",
        "variants",
        "views",
        "points",
        "mesh",
    ]
    assert [r.body["has_request"] for r in replies if r.kind == "hello"] == [True]
    assert (replies[-1].kind, replies[-1].id) == ("result", "job")


def test_a_cancelled_or_replaced_request_gets_one_error_and_no_answer(raw):
    live = Request("reconstruct", BEAR, options=SLOW.options, live="pen")
    for message in [request_message("a", SLOW), request_message("b", live), Message("cancel", "a")]:
        raw.send_multipart(encode(message))
    raw.send_multipart(encode(request_message("c", Request("segment", BEAR, live="pen"))))
    raw.send_multipart(encode(request_message("d", QUICK)))
    outcomes = [(reply.id, reply.body.get("code", reply.kind)) for reply in last_replies(raw, 4)]
    assert outcomes == [("a", "cancelled"), ("b", "cancelled"), ("c", "parts"), ("d", "parts")]


def test_a_client_that_floods_is_told_so_and_does_not_keep_another_waiting(server, raw):
    for number in range(80):
        raw.send_multipart(encode(request_message(str(number), SLOW)))
    assert last_replies(raw, 1)[0].body["code"] == "busy"
    assert Remote(server).ask(QUICK).category == "human"
    for number in range(80):
        raw.send_multipart(encode(Message("cancel", str(number))))
    assert sum(reply.kind == "result" for reply in last_replies(raw, 79)) < 10


def test_a_crashed_engine_costs_one_request(monkeypatch):
    run_job, jobs = Engine.run, Scheduler()

    def crashing(engine, job, report):
        """The engine waits for a word after each report, so it cannot finish first."""
        return run_job(engine, job, report if job.request.id == "next" else lambda _: engine.process.kill())

    monkeypatch.setattr(Engine, "run", crashing)
    with opened(zmq.PULL) as replies:
        replies.bind("inproc://crash")
        with Worker(replies.context, "inproc://crash", jobs, None, None):
            for name in ("doomed", "next"):
                jobs.submit(Job(b"client", request_message(name, QUICK)))
            heard = (decode(replies.recv_multipart()[3:]) for _ in range(100))
            doomed, following = itertools.islice((reply for reply in heard if reply.kind != "progress"), 2)
    assert "crashed" in doomed.body["message"]
    assert following.body["category"] == "human"


def test_an_idle_engine_gives_its_memory_back():
    with serving("--release-after", "0.1") as (process, address):
        assert not psutil.wait_procs(psutil.Process(process.pid).children(), 60)[1]
        assert Remote(address).ask(QUICK).category == "human"


def test_work_is_given_up_when_it_is_cancelled_or_its_client_or_server_has_gone():
    endless = Request("segment", slow_svg())
    with serving(log=subprocess.PIPE) as (process, address):
        (engine,) = psutil.Process(process.pid).children()

        def drawing(end):
            """The renderer's process, once it is at work."""
            end.connect(address)
            end.send_multipart(encode(request_message("svg", endless)))
            assert [decode(end.recv_multipart()).body["step"] for _ in range(2)] == ["sketch"] * 2
            return engine.children()[0]

        with opened(zmq.DEALER) as end:
            renderer = drawing(end)
            renderer.suspend()  # So that only the engine can end it.
            end.send_multipart(encode(Message("cancel", "svg")))
            assert not psutil.wait_procs([renderer], 60)[1]
        assert "cancelled" in process.stderr.readline()

        with opened(zmq.DEALER) as end:
            drawing(end)
            for name in "abc":
                end.send_multipart(encode(request_message(name, SLOW)))
            end.send_multipart(encode(Message("hello", "beat")))
            assert last_replies(end, 1)[0].kind == "hello"
        assert all("client has gone" in process.stderr.readline() for _ in range(4))

        with opened(zmq.DEALER) as end:
            renderer = drawing(end)
            process.kill()
            assert process.stderr.read() == ""  # It ends when the engine does.
            assert not renderer.is_running()


def test_an_image_too_large_for_one_message_gives_through_a_server_what_it_gives_here(server):
    drawn([9 * stroke for stroke in example("bear")], 20, size=(4800, 5000)).save(tiff := io.BytesIO(), "TIFF")
    assert tiff.tell() > MOST_BYTES
    here, there = (sketchlift.segment(tiff.getvalue(), server=where).lines.points for where in (None, server))
    assert max(cKDTree(a).query(b)[0].max() for a, b in [(here, there), (there, here)]) < 0.01


def test_what_a_server_finished_is_skipped_here_and_the_other_way(server, tmp_path, capsys):
    for first, second in [([], ["--server", server]), (["--server", server], [])]:
        reconstruct(EXAMPLES / "mug.json", tmp_path / "mug.ply", *first)
        reconstruct(EXAMPLES / "mug.json", tmp_path / "mug.ply", "--skip-finished", *second)
        assert capsys.readouterr().out == "Skipped 1 of 1 as finished.\n"


def test_running_out_of_gpu_memory_is_an_error_for_that_request_alone(monkeypatch):
    from sketchlift.service.engine import respond

    def exhausted(*_, **__):
        raise torch.OutOfMemoryError

    with monkeypatch.context() as patched:
        patched.setattr(torch.fft, "rfftn", exhausted)
        assert "out of memory" in respond(request_message("a", SLOW), None).body["message"]
    assert respond(request_message("b", QUICK), None).kind == "parts"


def test_a_client_gets_its_answer_from_a_server_that_was_killed_and_started_again():
    with serving() as (process, address):
        call = under_way(Call(Remote(address, silence=120), SLOW))
        (engine,) = psutil.Process(process.pid).children()
    with serving(address=address):
        assert is_sound(finish(call).mesh)
    assert not engine.is_running() or engine.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("greetings", "has_request", "cause"),
    [(1, True, "stopped answering"), (999, False, "lost"), (999, True, "did not finish")],
)
def test_a_server_that_misbehaves_does_not_hang_the_client(greetings, has_request, cause):
    with opened(zmq.ROUTER) as fake:
        address = f"127.0.0.1:{fake.bind_to_random_port('tcp://127.0.0.1')}"
        call = Call(Remote(address, patience=60, silence=2, deadline=3 if "finish" in cause else 60), QUICK)
        with pytest.raises(SketchliftError, match=cause), contextlib.closing(call):
            for _ in range(5000):
                call.poll(0.02)
                if (
                    greetings
                    and fake.poll(0)
                    and (asked := decode((frames := fake.recv_multipart())[1:])).kind == "hello"
                ):
                    greetings -= 1
                    fake.send_multipart([frames[0], *encode(Message("hello", asked.id, {"has_request": has_request}))])


def test_the_doctor_shows_the_device_the_weights_and_the_server(server):
    done = run("doctor", "--server", server)
    assert done.returncode == 0
    assert {"torch", "device", "parts", "variants", "views"} <= {line.split()[0] for line in done.stdout.splitlines()}
    assert f"answers at {server}" in done.stdout and "No server" not in done.stdout


def test_a_server_with_bad_weights_says_so_and_ends(tmp_path):
    (tmp_path / "views.safetensors").write_text("not weights")
    done = run("serve", "--bind", "127.0.0.1:0", "--weights", tmp_path)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "views.safetensors" in done.stderr
