"""Skeletons, weights and poses."""

import json
import struct
from dataclasses import replace
from functools import cache

import bodies
import numpy as np
import pytest
from helpers import EXAMPLES, example, is_sound, oval, validated

import sketchlift
from sketchlift.asset.merging import merged
from sketchlift.asset.rigging.posing import bent_onto
from sketchlift.cli import main
from sketchlift.operations import perform
from sketchlift.wire.data import Options, Request, Strokes
from sketchlift.wire.errors import InputError, ProtocolError
from sketchlift.wire.messages import decode, encode
from sketchlift.wire.payloads import answer_message, read_answer, read_request, request_message

POSES = {
    "standing": {},
    "waving": {"left_arm": ((0.47, 1.43, 0), (0.5, 1.69, 0), (0.51, 1.8, 0))},
    "walking and pointing": {"left_arm": ((0.22, 1.4, 0.28), (0.22, 1.4, 0.54), (0.22, 1.4, 0.65)), "stride": 0.15},
}


def asked(kind, source, skeleton=None, **options):
    """Through the protocol, both ways."""
    request = Request(kind, source, options=Options(**options), skeleton=skeleton)
    answer = perform(read_request(decode(encode(request_message("1", request)))), None)
    return read_answer(decode(encode(answer_message("1", answer))))


@cache
def rigged(kind):
    figure, joints = bodies.dog() if kind == "dog" else bodies.person(**POSES[kind])
    return figure, joints, asked("rig", figure, category="quadruped" if kind == "dog" else "human").rig


def head_of(skeleton, name):
    return skeleton.heads[skeleton.names.index(name)]


def winding(vertices, faces, point):
    """1 inside a closed mesh and 0 outside, by solid angles."""
    a, b, c = ((vertices[k] - point) / np.linalg.norm(vertices[k] - point, axis=1, keepdims=True) for k in faces.T)
    return np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() / (2 * np.pi)


@pytest.mark.parametrize("kind", [*POSES, "dog"])
def test_joints_are_inside_the_body_at_its_shoulders_elbows_hips_and_knees(kind):
    figure, joints, rig = rigged(kind)
    assert rig.skeleton.names[:5] == ("hips", "spine", "chest", "neck", "head")
    for name, joint in joints.items():
        assert np.linalg.norm(head_of(rig.skeleton, name) - joint) < 0.1, name
    assert all(winding(figure.vertices, figure.faces, head) > 0.99 for head in rig.skeleton.heads)
    assert set(rig.bones[:, 0]) == set(range(len(rig.skeleton.names)))


@pytest.mark.parametrize("kind", ["standing", "dog"])
def test_weights_sum_to_one_and_change_little_along_an_edge(kind):
    figure, _, rig = rigged(kind)
    assert rig.weights.shape[1] == 4 and (rig.weights >= 0).all() and (rig.weights.sum(1) == 1).all()
    dense = np.zeros((len(figure.vertices), len(rig.skeleton.names)))
    np.add.at(dense, (np.arange(len(dense))[:, None], rig.bones), rig.weights)
    assert np.abs(dense[figure.faces[:, 0]] - dense[figure.faces[:, 1]]).max() < 0.5


def test_raising_an_arm_leaves_the_hip_beside_it():
    figure, _ = bodies.person(left_arm=((0.25, 1.14, 0), (0.25, 0.88, 0), (0.26, 0.77, 0)))
    rig, (x, y, _) = asked("rig", figure, category="human").rig, figure.vertices.T
    x0, y0, _ = head_of(rig.skeleton, "upper_arm.L")
    pose = bent_onto(rig.skeleton, Strokes.from_lists([[(x0, -y0), (x0 + 0.7, -y0)]]))
    moves = np.linalg.norm(rig.deformed(figure.vertices, pose) - figure.vertices, axis=1)
    assert moves[(x < 0.18) & (y < 1.05)].max() < 0.002 and moves[(x > 0.2) & (y < 1) & (y > 0.75)].min() > 0.4


@pytest.mark.parametrize("kind", POSES)
def test_an_elbow_and_a_knee_bend_about_their_bones_x_axis(kind):
    skeleton = rigged(kind)[2].skeleton
    frames = dict(zip(skeleton.names, skeleton.frames))
    for side in "LR":
        for upper, lower in (("upper_arm", "forearm"), ("thigh", "shin")):
            assert frames[f"{upper}.{side}"][:3, 0] @ frames[f"{lower}.{side}"][:3, 0] > 0.95
        assert frames[f"shin.{side}"][2, 2] < -0.8
    assert frames["forearm.R"][2, 2] > 0.8


def test_the_rest_pose_is_a_t_with_the_mesh_in_it():
    figure = rigged("walking and pointing")[0]
    rest = asked("rig", figure, category="human", rest_pose=True)
    ways = dict(zip(rest.rig.skeleton.names, rest.rig.skeleton.frames[:, :3, 1]))
    assert np.allclose([ways[name] for name in ("upper_arm.L", "forearm.L", "hand.L")], [1, 0, 0])
    assert np.allclose([-ways["forearm.R"]], [1, 0, 0]) and np.allclose([ways["thigh.L"], ways["shin.R"]], [0, -1, 0])
    width, height, depth = np.ptp(rest.vertices, axis=0)
    assert width > 1.6 and height > 1.75 and depth < 0.45


def test_two_legs_that_are_drawn_as_one_both_move_it_and_do_not_split_it():
    figure, joints = bodies.dog(spread=0)
    rig = asked("rig", figure, category="quadruped").rig
    assert set(joints) <= {rig.skeleton.names[bone] for bone in rig.bones[:, 0]}
    assert head_of(rig.skeleton, "thigh.L")[0] > head_of(rig.skeleton, "thigh.R")[0]
    assert rig.weights[figure.vertices[:, 1] < 0.25, 0].max() < 0.6


def test_a_bird_has_a_chain_for_each_leg_and_wing_and_for_its_tail():
    skeleton = asked("rig", bodies.bird(), category="bird").rig.skeleton
    assert {"hips", "head", "leg.L", "leg.R", "wing.L", "wing.R", "wing.L.001", "tail"} <= set(skeleton.names)
    assert head_of(skeleton, "wing.L.001")[0] > 0.15 and head_of(skeleton, "leg.R")[0] < 0


@pytest.mark.parametrize(("kind", "bone"), [("standing", "forearm.L"), ("dog", "front_shin.R")])
def test_a_mesh_of_no_known_kind_is_rigged_as_what_it_is_built_like(kind, bone):
    assert bone in asked("rig", rigged(kind)[0]).rig.skeleton.names


def test_a_given_skeleton_only_gets_weights():
    figure, _, rig = rigged("standing")
    own = replace(rig.skeleton, names=tuple(name.upper() for name in rig.skeleton.names))
    own = own.moved(lambda points: points + [0, 0.02, 0])
    bound = asked("rig", figure, own, category="human").rig
    assert bound.skeleton.names == own.names and np.allclose(bound.skeleton.heads, own.heads)
    assert (bound.bones[:, 0] == rig.bones[:, 0]).mean() > 0.85


@pytest.mark.parametrize("eye", [None, np.array([0.5, -1, 3])])
@pytest.mark.parametrize("backward", [False, True])
def test_a_stroke_bends_its_limb_onto_it_and_no_other(eye, backward):
    skeleton = rigged("standing")[2].skeleton
    arm = [skeleton.names.index(f"{name}.R") for name in ("upper_arm", "forearm", "hand")]
    upper, lower, hand = skeleton.lengths[arm]
    line = skeleton.heads[arm[0], :2] + np.array([(0, 0), (-upper, 0), (-upper, lower + hand)])
    stroke = Strokes.from_lists([(line[::-1] if backward else line) * [1, -1]])
    pose = asked("pose", replace(stroke, eye=eye), skeleton)
    assert np.allclose([pose.heads[arm[1], :2], pose.tails[arm[2], :2]], line[1:], atol=0.02)
    assert np.allclose(pose.lengths, skeleton.lengths)
    assert np.allclose(np.delete(pose.frames, arm, 0), np.delete(skeleton.frames, arm, 0))


def test_what_cannot_be_rigged_or_posed_is_refused_in_words():
    figure, _, rig = rigged("standing")
    for broken, words in [
        (replace(figure, faces=figure.faces[1:]), "closed"),
        (replace(figure, faces=figure.faces[:, ::-1]), "inward"),
        (replace(figure, faces=figure.faces + 1), "own vertices"),
        (replace(figure, vertices=figure.vertices * np.nan), "finite"),
        (replace(figure, vertex_parts=figure.vertex_parts + 1), "part"),
    ]:
        with pytest.raises(InputError, match=words):
            asked("rig", broken)
    with pytest.raises(InputError, match="length"):
        asked("rig", figure, replace(rig.skeleton, tails=rig.skeleton.heads))
    with pytest.raises(InputError, match="far from every bone"):
        asked("pose", Strokes.from_lists([[(9, 9), (9, 8)]]), rig.skeleton)
    with pytest.raises(InputError, match="strokes"):
        asked("pose", Strokes.from_lists([[(0, -1)]]), rig.skeleton)
    message = request_message("1", Request("rig", figure))
    del message.arrays["figure.faces"]
    with pytest.raises(ProtocolError):
        read_request(message)


def test_a_wheel_turns_whole_about_its_axle():
    box = np.array([(60, 150), (460, 150), (460, 300), (60, 300), (60, 150)])
    result = sketchlift.reconstruct([box, oval(150, 330, 50), oval(370, 330, 50)], category="vehicle", rig=True)
    rig, vertices = result.rig, result.mesh.vertices
    wheels = [bone for bone, name in enumerate(rig.skeleton.names) if name.startswith("wheel")]
    assert len(wheels) >= 2 and (rig.weights[:, 0] == 1).all() and (rig.skeleton.parents[wheels] == 0).all()
    for bone in wheels:
        assert abs(rig.skeleton.frames[bone, 0, 1]) > 0.99
        radii = np.linalg.norm((vertices[rig.bones[:, 0] == bone] - rig.skeleton.heads[bone])[:, 1:], axis=1)
        assert 40 < np.percentile(radii, 90) < 62


def test_a_glb_has_the_skin_with_its_texture_and_budget_and_is_valid(tmp_path):
    (pose := tmp_path / "pose.json").write_text(json.dumps({"strokes": [[[0.15, -0.55], [0.4, -0.9]]]}))
    common = ["reconstruct", str(EXAMPLES / "bear.json"), "--faces", "1500", "--texture", "64", "--size", "1"]
    assert main([*common, "--rig", "-o", f"{tmp_path}/"]) == 0
    assert main([*common, "--rest-pose", "--pose", str(pose), "-o", str(tmp_path / "posed.glb")]) == 0
    assert validated(tmp_path / "bear.glb", tmp_path / "posed.glb") == []
    content = (tmp_path / "bear.glb").read_bytes()
    tree = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
    (primitive,) = tree["meshes"][0]["primitives"]
    assert {"JOINTS_0", "WEIGHTS_0", "TEXCOORD_0"} <= set(primitive["attributes"]) and tree["images"]
    assert tree["accessors"][primitive["indices"]]["count"] <= 3 * 1500
    assert {"upper_arm.L", "foot.R"} <= {tree["nodes"][joint]["name"] for joint in tree["skins"][0]["joints"]}
    assert main([*common, "--rig", "-o", str(tmp_path / "bear.obj")]) == 1 and not (tmp_path / "bear.obj").exists()


def test_python_poses_a_result_from_the_side_and_its_parts_follow_its_bones():
    result = sketchlift.reconstruct(example("bear"), rest_pose=True, quality="preview", size=1)
    skeleton, vertices = result.rig.skeleton, result.mesh.vertices
    assert abs(vertices[:, 1].min()) < 1e-6 and np.isclose(np.ptp(vertices, axis=0).max(), 1)
    on_hand = result.rig.bones[:, 0] == skeleton.names.index("hand.L")
    assert {result.part_names[part] for part in result.vertex_parts[on_hand]} == {"arm"}
    _, y, z = head_of(skeleton, "thigh.L")
    pose = sketchlift.pose(result, [[(-z, -y), (-z - 0.35, -y)]], view=(90, 0)).rig.pose
    assert pose.frames[skeleton.names.index("shin.L"), 2, 1] > 0.95
    with pytest.raises(InputError, match="rigged"):
        sketchlift.pose(replace(result, rig=None), [[(0, 0), (1, 1)]])


def test_two_animals_on_a_page_have_bones_of_distinct_names():
    figure, _, rig = rigged("dog")
    cloud, parts = sketchlift.PointCloud(np.eye(3), np.eye(3)), np.zeros(len(figure.vertices), np.uint8)
    mesh = sketchlift.Mesh(figure.vertices, figure.faces)
    dog = sketchlift.Result(mesh, cloud, "quadruped", np.eye(4), ("body",), parts, parts[:3], rig=rig)
    names = merged([dog, dog], 0).rig.skeleton.names
    assert "tail.001" in rig.skeleton.names and len(set(names)) == 2 * len(rig.skeleton.names) + 1


def test_a_hand_that_rests_on_a_hip_is_parted_from_it_with_no_more_faces():
    figure, _ = bodies.person(left_arm=((0.33, 1.17, 0), (0.21, 0.95, 0), (0.18, 0.86, 0)))

    def longest_edge(rigged):
        faces = figure.faces if rigged.faces is None else rigged.faces
        return np.linalg.norm(rigged.vertices[faces[:, 0]] - rigged.vertices[faces[:, 1]], axis=1).max()

    free = asked("rig", figure, category="human", rest_pose=True)
    assert is_sound(sketchlift.Mesh(figure.vertices, free.faces)) and len(free.faces) < len(figure.faces)
    assert (free.faces == figure.faces[free.sources]).all(1).mean() > 0.98
    x, y, _ = free.vertices.T
    assert not ((x > 0.3) & (y < 1.2)).any() and longest_edge(free) < 0.12
    webbed = asked("rig", replace(figure, keep_faces=True), category="human", rest_pose=True)
    assert webbed.faces is None and ((webbed.vertices[:, 0] > 0.3) & (webbed.vertices[:, 1] < 1.2)).any()
    assert asked("rig", rigged("standing")[0], category="human").faces is None
