"""The parts that each category has. Weights index LABELS by position, so only ever append."""

import numpy as np

from ..wire.vocabulary import CATEGORIES

PARTS_OF = {
    "airplane": ("body", "wing", "tail", "window"),
    "bird": ("body", "head", "leg", "eye"),
    "chair": ("seat", "back", "leg", "armrest"),
    "human": ("torso", "head", "arm", "leg"),
    "quadruped": ("body", "head", "leg", "tail", "ear", "eye", "nose", "mouth"),
    "vehicle": ("body", "wheel", "window", "siren", "cross"),
    "vessel": ("body", "handle", "saucer", "content", "steam"),
}
LABELS = tuple((category, part) for category, parts in PARTS_OF.items() for part in parts)
# (categories, labels): whether the label is one of the category's.
BELONGS = np.array([[owner == category for owner, _ in LABELS] for category in CATEGORIES])
# Marks on a surface: they go no deeper than its front, and do not move by themselves.
MARKS = ("window", "eye", "nose", "mouth", "cross", "content")


def part_names(units: tuple[str | None, ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """The names, and the (U,) index of each unit's. Units of one part share it; nameless ones are numbered."""
    names = [name or f"unit {number}" for number, name in enumerate(units, 1)]
    distinct = tuple(dict.fromkeys(names))
    return distinct, np.array([distinct.index(name) for name in names], np.uint8)
