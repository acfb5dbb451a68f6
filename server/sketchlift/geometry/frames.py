"""Every coordinate frame, defined once. All are right-handed.

sketch   x right, y up, z toward the viewer. For an image the origin is its centre and its longer side is 1 long;
         for strokes the unit and origin are their own.
canvas   The sketch frame, moved and scaled so that the ink's longer side spans -FILL to FILL. Rasters and maps
         cover -1 to 1 and are indexed [row, column] with rows running upward; volumes are indexed [x, y, z].
object   y up, the front facing +z, the mirror plane at x = 0.
upright  The object frame at the sketch's scale, standing on y = 0 and centred over the origin.
"""

import numpy as np

FILL = 0.9


def camera(azimuth: float, elevation: float) -> np.ndarray:
    """(3, 3) rotation whose rows are a camera's right, up and back. Degrees; azimuth 90 looks from +x."""
    a, e = np.radians(azimuth), np.radians(elevation)
    right = np.array([np.cos(a), 0.0, -np.sin(a)])
    back = np.array([np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)])
    return np.stack([right, np.cross(back, right), back])


def camera_at(back: np.ndarray) -> np.ndarray:
    """The level camera that looks at the origin from the direction `back`."""
    x, y, z = back
    return camera(np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(y, np.hypot(x, z))))


def is_square_on(camera: np.ndarray) -> bool:
    """Whether it is within 7 degrees of looking along an axis, and level. An artist then meant it to be just so."""
    return bool(np.abs(camera).max(1).min() > np.cos(np.radians(7)))


def pixel_centres(size: int) -> np.ndarray:
    """(size,) canvas coordinates of a raster's rows or columns."""
    return ((np.arange(size) + 0.5) * (2 / size) - 1).astype(np.float32)


def to_pixels(coordinates: np.ndarray, size: int) -> np.ndarray:
    """Canvas coordinates as fractional indices into a raster: the inverse of `pixel_centres`."""
    return (coordinates + 1) * (size / 2) - 0.5


SIDE = camera(90, 0)
VIEWPOINTS = {"side": SIDE, "top": camera(0, 90), "back": camera(180, 0)}

_PHI = (1 + 5**0.5) / 2
_ICOSAHEDRON = [np.roll([0, a, b * _PHI], k) for k in range(3) for a in (1, -1) for b in (1, -1)]
# (18, 3, 3) cameras: the drawn view, the other five axes, then an icosahedron's vertices.
SURROUND = np.stack([camera_at(back) for back in [*np.eye(3)[::-1], *-np.eye(3)[::-1], *_ICOSAHEDRON]])


def similarity(linear: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """The (4, 4) matrix of `linear @ point + offset`."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


# Upright and y up, to upright and z up with the front facing -y.
Z_UP = similarity(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3))
