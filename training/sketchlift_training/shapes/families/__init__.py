"""Procedural, part-labelled shapes, without end."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..builder import Builder
from ..shape import Shape
from . import aircraft, animals, chairs, doodled, humanoids, machines, tables, things


class Family(NamedTuple):
    build: Callable[[Builder], None]
    category: str | None
    share: float
    only_doodled: bool = False


FAMILIES = {
    "chair": Family(chairs.chair, "chair", 24),
    "stick chair": Family(doodled.stick_chair, "chair", 8, only_doodled=True),
    "airplane": Family(aircraft.airplane, "airplane", 14),
    "balloon airplane": Family(doodled.balloon_airplane, "airplane", 4, only_doodled=True),
    "humanoid": Family(humanoids.humanoid, "human", 11),
    "quadruped": Family(animals.quadruped, "quadruped", 10),
    "bird": Family(animals.bird, "bird", 5),
    "fish": Family(animals.fish, "fish", 2),
    "table": Family(tables.table, "table", 4),
    "cabinet": Family(tables.cabinet, "furniture", 2),
    "lamp": Family(things.lamp, "lamp", 3),
    "vessel": Family(things.vessel, "vessel", 7),
    "vehicle": Family(machines.vehicle, "vehicle", 5),
    "gun": Family(machines.gun, "gun", 2),
    "assembly": Family(things.assembly, None, 12),
    "primitive": Family(things.primitive, None, 7),
}


def procedural_shape(rng: np.random.Generator, name: str | None = None) -> Shape:
    """A new shape of the named family, or of one drawn by the families' shares."""
    shares = np.array([family.share for family in FAMILIES.values()])
    family = FAMILIES[name or rng.choice(list(FAMILIES), p=shares / shares.sum())]
    builder = Builder(rng)
    family.build(builder)
    if builder.chance(0.03):
        things.something_apart(builder)
    return builder.finish(family.category, family.only_doodled)
