"""The skeleton of any other living thing: a spine, and a chain for whatever stands out from it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from .animals import backbone, facing
from .body import Body
from .chains import (
    FORWARD,
    HEAD,
    SPINE,
    UP,
    Chain,
    along,
    chain,
    direction,
    limb_joints,
    line_through,
    misfit,
    numbered,
    pinches,
    shares_on,
    to_the_tip,
    travelled,
)

_MOST_LIMBS = 14
_SHORTEST = 0.055
_BONE = 0.11  # The usual length of a limb's bone.


@dataclass(frozen=True)
class Limb:
    part: str
    line: np.ndarray


@dataclass(frozen=True)
class Anatomy:
    """The `spine` is a line from the rump to the skull."""

    forward: np.ndarray
    spine: np.ndarray
    limbs: list[Limb]

    @property
    def is_upright(self) -> bool:
        return bool(direction(self.spine[-1] - self.spine[0]) @ UP > 0.85)

    def count(self, part: str) -> int:
        return sum(limb.part == part for limb in self.limbs)


def anatomy_of(body: Body, category: str) -> Anatomy:
    forward = facing(body)
    path = backbone(body, forward)[0]
    if category in ("creature", "plant"):
        routes = body.central(core := int(body.radii.argmax()))
        stout = body.radii > 0.4 * body.radii[core]
        low, high = (int(np.where(stout, way * body.centres[:, 1] + body.radii, -9).argmax()) for way in (-1, 1))
        long, tall = (np.ptp(body.centres[stout] @ way) for way in (forward, UP))
        if category == "plant":
            path = body.central(int(body.centres[:, 1].argmin())).to(high)
        elif tall > 1.2 * long:
            path, forward = body.central(core if routes.total()[high] > body.radii[core] else low).to(high), FORWARD
    points = body.centres[path]
    if travelled(points)[-1] < body.radii[path].max():  # A ball of a body.
        way = direction(points[-1] - points[0], forward)
        points = points[0] + np.outer([-0.5, 0.5], way) * body.radii[path].min()
    spine = line_through(points)
    return Anatomy(
        forward, spine, [Limb(_part(body, line, spine, forward, category), line) for line in _limbs(body, path)]
    )


def creature(body: Body, anatomy: Anatomy) -> list[Chain]:
    spine, forward = anatomy.spine, anatomy.forward
    labels = misfit(shares_on(body, spine, "body", "leg", "tail"), shares_on(body, spine, *HEAD))
    shares = np.linspace(0, 1, len(spine))
    neck = shares[(labels + 0.5 * pinches(body, spine) + 0.3 * np.abs(shares - 0.7)).argmin()].clip(0.4, 0.85)
    joints = along(spine, [0, neck / 3, neck * 2 / 3, neck, (neck + 1) / 2])
    usual = np.array([UP, forward] if anatomy.is_upright else [forward, -UP])
    parts = ("body",) * 3 + ("head",) * 2
    chains = [chain(body, SPINE, parts, None, np.vstack([joints, to_the_tip(body, spine)[-1]]), usual)]

    left, names = np.cross(UP, forward), Counter[str]()
    for limb in anatomy.limbs:
        name = _sided(limb, anatomy, left)
        count = int(np.clip(travelled(limb.line)[-1] / _BONE + 0.5, 2, 5))
        joints = along(limb.line, np.linspace(0, 1, count + 1))
        if limb.part == "leg":
            joints, count = limb_joints(limb.line, 0.45, 0.82), 3
        bones = [
            (name, point)
            for each in chains
            for name, point in zip(each.names, (each.joints[1:] + each.joints[:-1]) / 2)
        ]
        twig = np.linalg.norm(spine - joints[0], axis=1).min() > 1.5 * body.interior.depth(spine).max()
        parent = min(bones if twig else bones[: len(SPINE)], key=lambda bone: np.linalg.norm(bone[1] - joints[0]))[0]
        way = direction(joints[1] - joints[0])
        flex = np.array([way, -forward if abs(way @ UP) > 0.7 else UP])
        chains.append(chain(body, numbered(name, names[name] + count)[names[name] :], limb.part, parent, joints, flex))
        names[name] += count
    return chains


def _limbs(body: Body, spine: np.ndarray) -> list[np.ndarray]:
    """The longest way out of all that has bones, again and again, as in TEASAR."""
    routes, free = body.central(spine), body.free_of(spine)
    covered, lines = free < 0.5, []
    for _ in range(_MOST_LIMBS):
        gain = routes.total(free) + body.radii * free
        path = routes.to(gain.argmax())
        if gain.max() < _SHORTEST:
            break
        # It begins a little way inside what it grows from.
        first = max(int(np.flatnonzero(covered[path])[-1]), 0)
        start = body.centres[path[first]]
        points = np.vstack([start, body.centres[path[first + 1 :]]])
        inside = max(body.radii[path[first]] - 1.5 * body.radii[path[min(first + 1, len(path) - 1)]], 0)
        line = line_through(to_the_tip(body, points))
        lines.append(line_through(line[min((travelled(line) < 0.8 * inside).sum(), len(line) // 2) :]))
        # A wing or a fin is a sheet of small balls, which one chain must stand for.
        own = path[first + 1 :] if first + 1 < len(path) else path[-1:]
        beside = 1 - body.free_of(own, 0.45 * gain.max())
        joined = body.routes(own, 1 + 30 * covered).total(1 + 30 * covered) < 0.5 * gain.max()
        free = np.minimum(free, np.minimum(body.free_of(own), 1 - beside * joined))
        covered = covered | (body.free_of(own) < 0.5)
    return lines


def _part(body: Body, line: np.ndarray, spine: np.ndarray, forward: np.ndarray, category: str) -> str:
    if category == "plant":
        return "branch"
    way, place = direction(line[-1] - line[0]), np.linalg.norm(spine - line[0], axis=1).argmin() / len(spine)
    aside, ground = abs(way @ np.cross(UP, forward)), body.centres[:, 1].min()
    upright = direction(spine[-1] - spine[0]) @ UP > 0.85
    labelled_leg = shares_on(body, line, "leg").mean() > 0.5
    if (
        category != "fish"
        and way @ UP < -0.4
        and (labelled_leg or (line[-1, 1] < ground + 0.15 and way @ forward > -0.8))
    ):
        return "leg"
    if way @ forward < -0.5 and place < 0.3:
        return "tail"
    if place > 0.85 and way @ forward > 0.6:
        return "beak" if category == "bird" else "snout"
    if category == "fish":
        return "fin"
    if place > 0.85 and way @ UP > 0.3:
        return "ear"
    return "wing" if category == "bird" else "arm" if upright and aside > 0.5 else "limb"


def _sided(limb: Limb, anatomy: Anatomy, left: np.ndarray) -> str:
    """Its part's name, with a side if it has one. Of just two, one is left and one right."""
    middle = anatomy.spine.mean(0) @ left
    like = [(each.line @ left).mean() for each in anatomy.limbs if each.part == limb.part]
    own = (limb.line @ left).mean()
    if len(like) == 2 and limb.part in ("leg", "arm", "wing", "ear") and like[0] != like[1]:
        return f"{limb.part}.{'L' if own == max(like) else 'R'}"
    if abs(own - middle) < 0.03 or limb.part in ("tail", "branch", "beak", "snout"):
        return limb.part
    return f"{limb.part}.{'L' if own > middle else 'R'}"
