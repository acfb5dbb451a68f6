"""The skeleton of an animal on four legs."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from .body import Body
from .chains import (
    FORWARD,
    HEAD,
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
    numbered,
    rooted,
    shares_on,
    to_the_tip,
    travelled,
)

_LEG = ("thigh", "shin", "foot")


def quadruped(body: Body) -> list[Chain]:
    forward = facing(body)
    left = np.cross(UP, forward)
    path, girth = backbone(body, forward)
    line = line_through(body.centres[path])
    pairs = _legs(body, path, line, girth, forward)
    places = [
        float(np.mean([_place(line, leg[0]) for leg in pair])) if pair else usual
        for pair, usual in zip(pairs, (0.6, 0))
    ]
    trunk = _trunk(body, line, girth, places[0], forward)
    chains = [chain(body, SPINE, ("body",) * 3 + ("head",) * 2, None, trunk, np.array([forward, -UP]))]
    for pair, place, prefix, parent, bend in zip(pairs, places, ("front_", ""), ("chest", "hips"), (1, -1)):
        over = along(line, [place])[0]
        pair = pair or [np.array([over - UP * 0.7 * body.interior.reach(over, -UP)])]
        pair.sort(key=lambda leg: -(leg @ left).mean())
        lines = []
        for way, leg in zip(SIDES.values(), (pair[0], pair[-1])):
            joints = limb_joints(_from_the_socket(body, leg, line, way * left), 0.45, 0.83)
            if len(pair) == 1:  # Two legs that are drawn as one share it.
                joints[1:] += np.outer(body.interior.depth(joints[1:]) / 3, way * left)
            lines.append(joints)
        # Legs that are drawn one behind the other have their sockets side by side all the same.
        lack = max(body.interior.voxel - (lines[0][0] - lines[1][0]) @ left, 0)
        for (side, way), joints in zip(SIDES.items(), lines):
            joints[0] += way * left * lack / 2
            names = tuple(f"{prefix}{name}.{side}" for name in _LEG)
            chains.append(chain(body, names, "leg", parent, joints, np.array([-UP, bend * forward])))
    taken = np.r_[path, [body.nearest(point) for pair in pairs for leg in pair for point in leg]].astype(int)
    tail = _tail(body, path[0], taken, forward)
    count = int(np.clip(travelled(tail)[-1] / 0.1, 1, 4))
    joints = along(tail, np.linspace(0, 1, count + 1))
    return [*chains, chain(body, numbered("tail", count), "tail", "hips", joints, np.array([-forward, UP]))]


def facing(body: Body, is_long: bool = False) -> np.ndarray:
    """Forward, unless the body plainly lies across that, or the labels of its head and its tail both say otherwise."""
    weights = body.areas * body.radii + 1e-12
    flat = (body.centres - np.average(body.centres, 0, weights)) * [1, 0, 1]
    spreads, axes = np.linalg.eigh((flat.T * weights) @ flat)
    axis = axes[:, 2] * (1 if axes[2, 2] >= 0 else -1)
    axis = FORWARD if spreads[2] < (1.2 if is_long else 2.5) * spreads[1] or axis[2] > 0.8 else axis
    head, tail = (
        (flat @ axis) @ (weights * each) / (weights @ each + 1e-3 * weights.sum())
        for each in (body.share(*HEAD), body.share("tail"))
    )
    reach = body.centres @ axis
    # Where labels say nothing, the thick end is the head.
    bulk = reach[body.radii.argmax()] - ((reach + body.radii).max() + (reach - body.radii).min()) / 2
    is_reversed = (head < -0.05 and tail > 0.1) if axis[2] > 0.5 else head - tail + bulk < 0
    return -axis if is_reversed else axis


def backbone(body: Body, forward: np.ndarray) -> tuple[np.ndarray, float]:
    """The balls from the rump to the skull, and the trunk's radius."""
    ahead, y = body.centres @ forward, body.centres[:, 1]
    aside = np.linalg.norm(body.centres - np.average(body.centres, 0, body.areas + 1e-12), axis=1)
    core = int((body.radii * (1 - 0.75 * body.share(*HEAD, "tail")) * (1 - 1.5 * aside)).argmax())
    girth = float(body.radii[core])
    stout = (body.radii / girth / 0.4).clip(max=1)
    skull = int((ahead + 0.45 * y + 1.5 * body.radii + 0.35 * stout + 0.1 * body.share(*HEAD)).argmax())
    # The rump is the last ball of the trunk, before it narrows to a tail or a leg.
    routes = body.central(core)
    thin = routes.total((1 - body.radii / girth / 0.75).clip(0))
    rump = int((-ahead + 0.2 * y + 1.3 * body.radii - 6 * thin - 1.5 * routes.total(body.share("tail"))).argmax())
    return body.central(rump).to(skull), girth


def _place(line: np.ndarray, point: np.ndarray) -> float:
    """The share of the line that lies behind the point that is over this one."""
    return float(np.linalg.norm((line - point) * [1, 0.5, 1], axis=1).argmin() / (len(line) - 1))


def _legs(body: Body, spine: np.ndarray, line: np.ndarray, girth: float, forward: np.ndarray) -> list[list[np.ndarray]]:
    """The points of up to two front legs and of up to two hind legs, from where they leave the trunk."""
    clear = body.free_of(spine)
    routes = body.routes(spine, body.radii**-1.0)
    y, ahead = body.centres[:, 1], body.centres @ forward
    drop = (y[routes.before] - y) / (routes.steps + 1e-9)
    level = line[: len(line) // 2, 1].mean()
    low = ((level - y) / (level - y.min() + 1e-9)).clip(0, 1)
    worth = (0.45 + 0.55 * drop) * (1 + 0.5 * body.share("leg") - 0.5 * body.share("tail", *HEAD))
    # What leaves the rump at its back is a tail, wherever it then hangs.
    tail = routes.total(
        (ahead < line[0] @ forward - 0.7 * body.radii[spine[0]])
        * (y > line[0, 1] - 0.8 * girth)
        * (1 - 0.8 * body.share("leg"))
    )
    free, found, gains = clear, [], list[float]()
    for _ in range(6):
        gain = (routes.total(worth * free) - 2 * tail) * low
        path = routes.to(gain.argmax())
        if gain.max() < max([0.012, *(0.25 * each for each in gains[-1:]), *(0.1 * each for each in gains)]):
            break
        found.append(body.centres[path[(clear[path] > 0.5).argmax() :]])
        gains.append(gain.max())
        free = np.minimum(free, body.free_of(path))
    if not found:
        return [[], []]
    roots = np.array([leg[: len(leg) // 3 + 1].mean(0) @ forward for leg in found])
    span = max(np.ptp(roots), 0.4 * np.ptp(line @ forward), 1e-6)
    front = ((roots - min(roots.min(), line[0] @ forward + girth)) / span).clip(0, 1)
    suits = np.array(gains)[:, None] * (1.6 * np.column_stack([front, front, 1 - front, 1 - front]) - 0.25).clip(0, 1)
    legs, slots = linear_sum_assignment(suits, maximize=True)
    return [[found[k] for k, slot in zip(legs, slots) if slot // 2 == end and suits[k, slot]] for end in (0, 1)]


def _trunk(body: Body, line: np.ndarray, girth: float, withers: float, forward: np.ndarray) -> np.ndarray:
    """The joints from the rump to the muzzle. The neck begins a little ahead of the front legs."""
    length = travelled(line)[-1] + 1e-9
    shares = np.linspace(0, 1, len(line))
    labels = misfit(shares_on(body, line, "body", "leg", "tail"), shares_on(body, line, *HEAD))
    skull = 1 - 0.7 * float(body.interior.depth(line[-1])) / length
    neck = float(shares[(np.abs(shares - withers - 0.5 * girth / length) + 0.6 * labels).argmin()])
    neck = float(np.clip(neck, 0.3, max(skull - 0.03, 0.35)))
    joints = along(line, [0, 0.3 * neck, 0.62 * neck, neck, max(skull, neck + 0.03)])
    ways = [direction(forward - UP * dip) for dip in (0, 0.4, 0.9)]
    reach, way = max(((body.interior.reach(line[-1], way), way) for way in ways), key=lambda pair: pair[0])
    return np.vstack([joints, line[-1] + way * 0.85 * reach])


def _from_the_socket(body: Body, leg: np.ndarray, line: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The line begins within the trunk, to one side of the spine."""
    over = along(line, [_place(line, leg[0])])[0]
    socket = over + (leg[0] - over) * 0.12
    socket += out * (0.5 * body.interior.depth(over) - (socket - over) @ out)
    return line_through(to_the_tip(body, rooted(body, socket, leg)))


def _tail(body: Body, rump: int, taken: np.ndarray, forward: np.ndarray) -> np.ndarray:
    """What is left over at the back, or else a stump."""
    free, start = body.free_of(taken), body.centres[rump]
    behind = (body.centres - start) @ forward < 0.3 * body.radii[rump]
    routes = body.routes(rump, body.radii**-1.0 * (1.5 - free))
    under = body.centres[:, 1] < start[1] - 0.8 * body.radii[rump]
    worth = free * behind * (1 + body.share("tail") - 0.7 * body.share("leg"))
    gain = routes.total(worth - 0.15 - 0.5 * ~behind - 3 * under * (1 - free))
    path = routes.to(gain.argmax())
    if gain.max() < 0.02:
        way = direction(UP / 2 - forward)
        return start + np.outer([0.7, 0.9], way) * body.interior.reach(start, way)
    line = line_through(to_the_tip(body, body.centres[path]))
    return line[min((travelled(line) < 0.85 * body.radii[rump]).sum(), len(line) - 4) :]
