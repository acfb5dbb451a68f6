"""Data crosses the wire whole."""

import numpy as np

from sketchlift.geometry.frames import Z_UP
from sketchlift.wire.data import Mesh, Options, PointCloud, Request, Result
from sketchlift.wire.messages import decode, encode
from sketchlift.wire.payloads import answer_message, read_answer, read_request, request_message


def sent(answer):
    return read_answer(decode(encode(answer_message("", answer))))


def test_the_choice_of_surface_reaches_the_server():
    request = Request("reconstruct", b"x", options=Options(surface="exact"))
    assert read_request(decode(encode(request_message("", request)))).options.surface == "exact"


def test_polygons_survive_a_move_and_the_wire_and_a_soft_mesh_has_none():
    def result(polygons):
        mesh = Mesh(np.eye(4, 3), np.array([[0, 1, 2], [1, 0, 3]]), polygons=polygons)
        return Result(mesh, PointCloud(np.eye(3), np.eye(3)), "prop", np.eye(4), ("a",), np.zeros(4), np.zeros(3))

    assert sent(result(np.array([0, 0])).moved(Z_UP)).mesh.polygons.tolist() == [0, 0]
    assert sent(result(None).moved(Z_UP)).mesh.polygons is None
