"""The skeleton of any other living thing: a spine, and a chain for whatever stands out from it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from .animals import backbone, facing
from .body import Body, Routes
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
from .people import upright_spine

_MOST_LIMBS = 14
_SHORTEST = 0.06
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

    def count(self, *parts: str, longer: float = 0) -> int:
        return sum(limb.part in parts and travelled(limb.line)[-1] > longer for limb in self.limbs)


def anatomy_of(body: Body, category: str) -> Anatomy:
    _, height, length = np.ptp(body.centres, axis=0)
    if category == "plant":
        y, forward = body.centres[:, 1], FORWARD
        path = body.central(int(y.argmin())).to((y + 4 * body.radii).argmax())
    elif category == "creature" and height > 1.2 * length:
        path, forward = upright_spine(body), FORWARD
    else:
        forward = facing(body, category == "fish")
        path = backbone(body, forward)[0]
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
    routes, clear = body.central(spine), body.free_of(spine)
    free, taken, lines = clear, spine, list[np.ndarray]()
    for _ in range(3 * _MOST_LIMBS):
        gain = routes.total(free) + body.radii * free
        path, length = routes.to(gain.argmax()), gain.max()
        if length < _SHORTEST or len(lines) == _MOST_LIMBS:
            break
        own = path[(free[path] >= min(0.5, free[path].max())).argmax() :]
        shared = routes.total(clear - free)[path[-1]]
        is_toe = length < 0.8 * shared or (shared > 0.015 and length < 2.5 * _SHORTEST)
        out = (cdist(body.centres[own], body.centres[taken]) - body.radii[taken]).min(1) + body.radii[own]
        if out.max() > max(_SHORTEST, 1.6 * body.radii[own[len(own) // 2 :]].max()) and not is_toe:
            lines.append(_limb_line(body, routes, own))
        # A wing or a fin is a sheet of small balls, which one chain must stand for. Legs may touch.
        toll = 1 + 30 * (free < 0.5)
        sheet = body.routes(own, toll).total(toll) < 0.4 * length
        stands = body.centres[own[-1], 1] < body.centres[:, 1].min() + 0.1
        free, taken = np.minimum(free, body.free_of(own)) * (stands | ~sheet), np.union1d(taken, path)
    return lines


def _limb_line(body: Body, routes: Routes, own: np.ndarray) -> np.ndarray:
    """From a little way inside what it grows from. A bulge of that, on the way to it, is no part of it."""
    radii = body.radii[own]
    own = own[(radii <= max(2 * np.median(radii[len(own) // 2 :]), 0.5 * body.radii.max())).argmax() :]
    root, inner = body.centres[own[0]], body.centres[routes.before[own[0]]]
    inward = min(1.5 * body.radii[own[0]] + 0.015, float(np.linalg.norm(inner - root)))
    return line_through(to_the_tip(body, np.vstack([root + direction(inner - root) * inward, body.centres[own]])))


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
    if way @ UP > 0.3 and place > 0.85 and not (upright and aside > 0.8):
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
