"""The skeleton of a person. The shape proposes where the limbs are, and the drawing's labels weigh in."""

import numpy as np

from .body import Body
from .chains import (
    FORWARD,
    HEAD,
    LEFT,
    SIDES,
    SPINE,
    UP,
    Chain,
    along,
    chain,
    direction,
    limb_joints,
    line_through,
    misfit,
    pinches,
    rooted,
    shares_on,
    to_the_tip,
    travelled,
)


def person(body: Body) -> list[Chain]:
    legs, neck, hips = _landmarks(body)
    skull, down = legs[0][0], line_through(body.centres[legs[0]])
    thighs = [_leg_line(body, body.centres[path], hips) for path in legs]
    thighs.sort(key=lambda line: -line[: len(line) * 2 // 3, 0].mean())
    trunk = _trunk(body, down, hips, neck, body.centres[skull])
    chains = [chain(body, SPINE, ("torso",) * 3 + ("head",) * 2, None, trunk, np.array([UP, FORWARD]))]
    thighs = [_from_the_socket(body, leg, hips, way) for way, leg in zip(SIDES.values(), thighs)]
    for (side, way), arm in zip(SIDES.items(), _arms(body, trunk, thighs, skull)):
        names = tuple(f"{name}.{side}" for name in ("upper_arm", "forearm", "hand"))
        flex = np.array([direction(way * LEFT - UP), FORWARD])
        chains.append(chain(body, names, "arm", "chest", limb_joints(arm, 0.42, 0.79), flex))
    for side, leg in zip(SIDES, thighs):
        names = tuple(f"{name}.{side}" for name in ("thigh", "shin", "foot"))
        chains.append(chain(body, names, "leg", "hips", limb_joints(leg, 0.45, 0.87), np.array([-UP, -FORWARD])))
    return chains


def upright_spine(body: Body) -> np.ndarray:
    """The balls from the hips to the skull, of anything that stands as a person does."""
    legs, _, hips = _landmarks(body)
    return body.central(body.nearest(hips)).to(legs[0][0])


def _landmarks(body: Body) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """The paths from the skull to each foot, the neck, and the hips."""
    legs = _legs(body, _skull(body))
    down, fork = line_through(body.centres[legs[0]]), _fork(body, legs)
    neck = _neck(body, line_through(down[: fork + 1]))
    return legs, neck, _hips(body, down, line_through(body.centres[legs[1]]), fork, neck)


def _skull(body: Body) -> int:
    """High, large and over the middle."""
    x, y, _ = body.centres.T
    middle = np.average(x, weights=body.areas * body.radii)
    score = y + 3 * body.radii.clip(max=0.12) + 0.7 * body.radii - 0.6 * np.abs(x - middle) + 0.12 * body.share(*HEAD)
    score -= 0.15 * body.loose  # A halo, or a hat in the air.
    return int((score + 0.25 * (body.radii / body.radii.max() / 0.35).clip(max=1)).argmax())


def _legs(body: Body, skull: int) -> list[np.ndarray]:
    """Two paths from the skull, to ends that are low, far away, and apart for long."""
    routes = body.central(skull)
    length = routes.total()
    # A cape hangs as low as the feet, and is the longer way round, but thin.
    stout = routes.total(0.3 + 0.7 * _stout(body, min(0.2 * body.radii[skull], 0.035)))
    score = 0.7 * stout - 0.8 * body.centres[:, 1] + routes.total(body.share("leg") - body.share("arm")) * 0.3
    score += 0.15 * (body.share("leg") - body.share("arm"))
    first = routes.to(score.argmax())
    # Legs that touch still have a line each.
    free = body.free_of(first)
    routes = body.routes(skull, body.radii**-1.5 * (1 + 2 * (1 - free) * (length > 0.55 * length[first[-1]])))
    own = routes.total(free * _stout(body, 1 * np.median(body.radii[first[len(first) * 2 // 3 :]])))
    parted = routes.total(1 - free)
    early = (0.4 * length[first[-1]] - parted).clip(0)
    return [first, routes.to((score + 1.5 * own.clip(max=0.3) - 2.5 * early).argmax())]


def _stout(body: Body, radius: float) -> np.ndarray:
    """(M,) from 1 down to 0 for the balls of a cape or a wisp, which are too thin for a limb of this radius."""
    return (body.radii / max(radius, body.interior.voxel / 2)).clip(max=1) ** 2


def _fork(body: Body, legs: list[np.ndarray]) -> int:
    """The place, on the first leg's line, below which there is air or a groove between it and the second's."""
    first, second = (line_through(body.centres[path]) for path in legs)
    beside = second[np.linalg.norm(first[:, None] - second, axis=2).argmin(1)]
    own, other, between = body.interior.depth(np.array([first, beside, (first + beside) / 2]))
    parted = (between <= 0.6 * np.minimum(own, other)) | (np.linalg.norm(first - beside, axis=1) > 3 * own + 0.02)
    return int(np.clip(misfit(~parted * 1.0, parted * 1.0).argmin(), 0.25 * len(first), 0.9 * len(first)))


def _neck(body: Body, line: np.ndarray) -> np.ndarray:
    """Where a line from the skull to the crotch is pinched, a little way out of the skull."""
    depth, way = body.interior.depth(line) + 1e-6, travelled(line)
    labels = misfit(shares_on(body, line, *HEAD), shares_on(body, line, "torso", "arm", "leg"))
    cost = pinches(body, line) + 0.8 * labels + 0.12 * np.log((way + 1e-6) / (1.3 * depth[0])) ** 2
    return line[cost[: len(line) * 3 // 4].argmin()]


def _hips(body: Body, down: np.ndarray, other: np.ndarray, fork: int, neck: np.ndarray) -> np.ndarray:
    """Just over the fork, or higher if the legs are drawn together or under a skirt. The lines end at each foot."""
    top = int(np.linalg.norm(down - neck, axis=1).argmin())
    step = travelled(down)[1] + 1e-9
    index = np.arange(len(down))
    usual = top + 0.4 * (len(down) - top)
    labels = misfit(shares_on(body, down, "torso", *HEAD), shares_on(body, down, "leg"))
    likely = fork - 1.3 * body.interior.depth(down[fork : fork + 4]).mean() / step
    cost = (np.abs(index - likely) + 0.5 * np.abs(index - usual)) / len(down) + labels
    cost[index < top + 0.25 * (len(down) - top)] += 9
    point = down[cost.argmin()]
    # A hand on the hip, a stride and a lean each spoil one way to find the middle.
    left, right = (body.interior.reach(point, side * LEFT) for side in (1, -1))
    thigh = down[min(fork + 3, len(down) - 1)]
    beside = other[np.abs(np.linalg.norm(other - neck, axis=1) - np.linalg.norm(thigh - neck)).argmin()]
    middle = np.median([point[0] + (left - right) / 2, (thigh[0] + beside[0]) / 2, down[(top + cost.argmin()) // 2, 0]])
    limit = 1.5 * body.interior.depth(point)
    return body.interior.within(point + LEFT * np.clip(middle - point[0], -limit, limit))


def _trunk(body: Body, down: np.ndarray, hips: np.ndarray, neck: np.ndarray, skull: np.ndarray) -> np.ndarray:
    """The joints from the hips to the top of the head."""
    top, bottom = (int(np.linalg.norm(down - point, axis=1).argmin()) for point in (neck, hips))
    base = neck + direction(hips - neck, -UP) * min(0.2 * body.interior.depth(neck), 0.1 * np.linalg.norm(hips - neck))
    back = along(np.vstack([hips, down[bottom - 1 : top : -1], base]), [0.28, 0.6])
    back = (back + along(np.array([hips, base]), [0.28, 0.6])) / 2
    way = direction(direction(skull - neck) + UP / 2)
    chin = neck + (skull - neck) * 0.25
    return np.vstack([hips, back, base, chin, skull + way * 0.8 * body.interior.reach(skull, way)])


def _leg_line(body: Body, points: np.ndarray, hips: np.ndarray) -> np.ndarray:
    line = line_through(points)
    start = min(int(np.linalg.norm(line - hips, axis=1).argmin()), len(line) - 2)
    return line_through(to_the_tip(body, line[start:]))


def _from_the_socket(body: Body, leg: np.ndarray, hips: np.ndarray, way: int) -> np.ndarray:
    """The line begins beside the hips, over the place where the leg leaves them."""
    depth = body.interior.depth(hips + np.outer([0, 0.02, 0.04], UP)).max()
    width = min(body.interior.reach(hips, LEFT), body.interior.reach(hips, -LEFT), 2.2 * depth)
    clear = np.linalg.norm(leg - hips, axis=1) > 1.1 * width
    clear[len(leg) // 2 :] = True
    out = np.clip(0.85 * (leg[clear.argmax()] - hips) @ LEFT * way, 0.35 * width, 0.6 * width)
    socket, leg = hips + way * LEFT * out, leg[clear.argmax() :]
    thin = body.interior.depth(leg) < 0.6 * depth
    return rooted(body, socket, leg[min(thin.argmax(), len(leg) // 2) :] if depth > 0.16 else leg)


def _arms(body: Body, trunk: np.ndarray, legs: list[np.ndarray], skull: int) -> list[np.ndarray]:
    """On each side, the path from the shoulder that takes in the most of what no other bone does."""
    spine = line_through(trunk[:4])
    torso, head, *lower = (
        np.unique([body.nearest(point) for point in line[::2]]) for line in (spine, line_through(trunk[4:]), *legs)
    )
    clear_of_head = body.free_of(np.r_[head, skull])
    clear_of_legs = body.free_of(np.concatenate(lower), 0.004)
    free = np.minimum(body.free_of(torso), np.minimum(clear_of_head, clear_of_legs))
    up = direction(trunk[3] - trunk[0])
    height = float(np.linalg.norm(trunk[3] - trunk[0]))
    girth = np.median(body.interior.depth(spine))
    widths = [[body.interior.reach(point, way * LEFT) for point in spine[12:36:3]] for way in SIDES.values()]
    width = float(np.clip(np.percentile(widths, 25), girth, 1.7 * girth)) * 1.22
    collar = trunk[3] - up * min(0.14 * height, 0.8 * girth + 0.02)
    stout = _stout(body, 0.45 * np.median(body.interior.depth(np.concatenate(legs))))
    worth = free * stout * (0.7 + 0.6 * body.share("arm") - 0.4 * body.share(*HEAD, "leg")) - 0.2
    worth -= (1 - clear_of_head) * 0.15 + (1 - clear_of_legs) * 0.3
    arms = []
    for way in SIDES.values():
        shoulder = collar + way * LEFT * min(width, 0.75 * body.interior.reach(collar, way * LEFT))
        across = (body.centres - collar) @ LEFT * way
        routes = body.routes(body.nearest(shoulder), (1.5 - free + (across < 0)) * body.radii**-0.7)
        behind = ((collar - body.centres) @ FORWARD > girth) & (across < 1.3 * width)
        gain = routes.total(worth - 0.6 * behind - 0.4 * (across < 0)) + 0.4 * across.clip(max=2 * width)
        # A hand that rests on a thigh does not go on down it.
        longest = max(0.8 * travelled(legs[0])[-1], 1.3 * height)
        path = routes.to((gain - 0.4 * (routes.total() - longest).clip(0)).argmax())
        arms.append(_from_the_shoulder(body, path, free[path], shoulder, way, height))
        worth = worth - (1 - body.free_of(path[free[path] > 0.5])) if (free[path] > 0.5).any() else worth
    return arms


def _from_the_shoulder(
    body: Body, path: np.ndarray, free: np.ndarray, shoulder: np.ndarray, way: int, height: float
) -> np.ndarray:
    """An arm that does not stand out from the trunk is taken to hang along it."""
    points = body.centres[path[(free > 0.5).argmax() :]]
    if not (free > 0.5).any() or travelled(np.vstack([shoulder, points]))[-1] < 0.3 * height:
        levels = shoulder - np.outer([0.4, 0.8], UP) * height
        points = np.array([point + way * LEFT * 0.75 * body.interior.reach(point, way * LEFT) for point in levels])
    return line_through(to_the_tip(body, np.vstack([shoulder, points])))
