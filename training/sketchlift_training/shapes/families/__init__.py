"""Procedural, part-labelled shapes, without end."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..builder import Builder
from ..shape import Shape
from . import aircraft, animals, chairs, doodled, humanoids, machines, props, tables, things


class Family(NamedTuple):
    build: Callable[[Builder], None]
    category: str | None
    share: float
    only_doodled: bool = False


FAMILIES = {
    "chair": Family(chairs.chair, "chair", 17),
    "stick chair": Family(doodled.stick_chair, "chair", 6, only_doodled=True),
    "airplane": Family(aircraft.airplane, "airplane", 9),
    "balloon airplane": Family(doodled.balloon_airplane, "airplane", 3, only_doodled=True),
    "humanoid": Family(humanoids.humanoid, "human", 11),
    "quadruped": Family(animals.quadruped, "quadruped", 10),
    "bird": Family(animals.bird, "bird", 5),
    "fish": Family(animals.fish, "fish", 2),
    "plump fish": Family(doodled.plump_fish, "fish", 1.5, only_doodled=True),
    "table": Family(tables.table, "table", 4),
    "cabinet": Family(tables.cabinet, "furniture", 2),
    "lamp": Family(things.lamp, "lamp", 3),
    "vessel": Family(things.vessel, "vessel", 9),
    "round teapot": Family(doodled.round_teapot, "vessel", 1.5, only_doodled=True),
    "vehicle": Family(machines.vehicle, "vehicle", 5),
    "gun": Family(machines.gun, "gun", 2),
    "cart": Family(props.cart, "vehicle", 3),
    "house": Family(props.house, "building", 3),
    "crate": Family(props.crate, "prop", 4),
    "barrel": Family(props.barrel, "prop", 3),
    "ring": Family(props.ring, "prop", 4),
    "hat": Family(props.hat, "prop", 2),
    "assembly": Family(things.assembly, None, 12),
    "primitive": Family(things.primitive, None, 7),
}


def procedural_shape(rng: np.random.Generator, name: str | None = None) -> Shape:
    """A new shape of the named family, or of one drawn by the families' shares."""
    shares = np.array([family.share for family in FAMILIES.values()])
    family = FAMILIES[name or str(rng.choice(list(FAMILIES), p=shares / shares.sum()))]
    builder = Builder(rng)
    family.build(builder)
    if builder.chance(0.03):
        things.something_apart(builder)
    return builder.finish(family.category, family.only_doodled)
