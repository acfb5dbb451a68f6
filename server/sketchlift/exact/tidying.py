"""Taking out of a profile what is too slight to have been meant."""

import numpy as np

from .profile import ARC, HALF, LEVEL, LINE, PLUMB, Profile, together

_ASKEW = np.radians(4)  # A line this near to level or plumb is meant to be.
_FLATTEST = 0.07  # In radians: an arc that turns by less than twice this is a line.
_STRAIGHT_ON = np.radians(7)


def tidied(profile: Profile, shortest: float) -> Profile:
    """With nearly level lines made level, and no edge that is under `shortest` or only goes on as the last did."""
    return together([_tidied_loop(loop.edges.copy(), loop.types.copy(), shortest) for loop in profile.split()])


def _tidied_loop(edges: np.ndarray, types: np.ndarray, shortest: float) -> Profile:
    while HALF not in types:
        corners = edges[:, 0] + 1j * edges[:, 1]
        chords = np.roll(corners, -1) - corners
        flat = (types == ARC) & (np.abs(edges[:, 2]) < _FLATTEST)
        edges[flat, 2], types[flat] = 0, LINE
        slack = np.minimum(np.abs(chords) * _ASKEW + shortest / 4, 0.05)
        types[(types == LINE) & (np.abs(chords.imag) < slack)] = LEVEL
        types[(types == LINE) & (np.abs(chords.real) < slack)] = PLUMB
        if len(types) < 4:
            break
        # The end of a thin wall is short too, but its two neighbours run opposite ways.
        short = (np.abs(chords) < shortest) & ((np.roll(chords, 1) * np.roll(chords, -1).conj()).real > -1e-4)
        short &= np.abs(edges[:, 0]) + np.abs(np.roll(edges[:, 0], -1)) > 0
        straight = (types != ARC) & (np.roll(types, 1) != ARC)
        onward = straight & (np.abs(np.angle(chords * np.roll(chords, 1).conj())) < _STRAIGHT_ON)
        if short.any():
            gone = int(np.where(short, np.abs(chords), np.inf).argmin())
            after = (gone + 1) % len(types)
            edges[after, :2] = (edges[gone, :2] + edges[after, :2]) / 2 * [edges[gone, 0] * edges[after, 0] != 0, 1]
        elif onward.any():
            gone = int(onward.argmax())
            types[gone - 1] = types[gone] if types[gone] == types[gone - 1] else LINE
        else:
            break
        edges, types = np.delete(edges, gone, 0), np.delete(types, gone)
    for column, kind in enumerate((PLUMB, LEVEL)):
        for i in np.flatnonzero(types == kind):
            ends = [i, (i + 1) % len(types)]
            edges[ends, column] = edges[ends, column].mean() * edges[ends, column].all()
    return Profile(edges, types, (len(types),))
