"""Work that is written straight through, as a generator, and run a few milliseconds at a time.

Between two steps the artist may undo, delete or open a file, so a routine keeps no Blender data across a yield: it
keeps a `session_uid`, and looks the data up again.
"""

import time
from collections.abc import Generator
from enum import Enum, auto
from typing import Generic, TypeVar

Value = TypeVar("Value")

_SECONDS_PER_TURN = 0.008


class Pause(Enum):
    """Why a routine yields, if it is not only to let Blender breathe."""

    WAITING = auto()  # For another process, or for time to pass. It may be ended here.
    BRACING = auto()  # The next step may be long, so it starts a turn.
    COMMITTING = auto()  # The scene is about to change, so it must now run on until it ends or next waits.


Routine = Generator[Pause | None, None, Value]


class Runner(Generic[Value]):
    value: Value

    def __init__(self, routine: Routine[Value]) -> None:
        self._routine, self.done, self.committed = routine, False, False

    def advance(self) -> bool:
        """Take one turn. Returns whether the routine has ended, and raises what it raises."""
        until = time.perf_counter() + _SECONDS_PER_TURN
        try:
            while True:
                if (pause := next(self._routine)) in (Pause.WAITING, Pause.COMMITTING):
                    self.committed = pause == Pause.COMMITTING
                if pause in (Pause.WAITING, Pause.BRACING) or time.perf_counter() > until:
                    break
        except StopIteration as end:
            self.value, self.done = end.value, True
        return self.done

    def close(self) -> None:
        self._routine.close()


def unbroken(routine: Routine[Value]) -> Routine[Value]:
    """A routine that may not be ended where it waits, since the scene would be left half changed."""
    try:
        while True:
            next(routine)
            yield Pause.COMMITTING
    except StopIteration as end:
        return end.value
