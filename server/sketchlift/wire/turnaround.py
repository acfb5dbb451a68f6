"""The names of the views on a turnaround sheet."""

from .errors import InputError

_AROUND = ("front", "side", "back", "left")  # Each is a quarter turn from the last.
_PASSED_OVER = ("skip", "three-quarter")
_MOST_VIEWS = 12


def names_in(given: object) -> tuple[str, ...]:
    """From a list, or from words with commas between them."""
    words = given.replace(",", " ").split() if isinstance(given, str) else given
    if not isinstance(words, tuple | list) or not all(isinstance(word, str) for word in words):
        raise InputError("A turnaround is a list of views, such as front,side,back.")
    names = tuple(word.strip().lower() for word in words)
    if names:
        sides_of(names)
    return names


def sides_of(names: tuple[str, ...]) -> list[str | None]:
    """For each, "main", the side of the main drawing that it shows, or None if it is passed over.

    Where "front" comes later, the names are the thing's own, and are turned to suit the first.
    """
    first = next((k for k, name in enumerate(names) if name != "skip"), len(names))
    later = names[first + 1 :]
    if not 1 < len(names) <= _MOST_VIEWS or first == len(names):
        raise InputError(f"A turnaround names from 2 to {_MOST_VIEWS} views, such as front,side,back.")
    start = _AROUND.index(names[first]) if "front" in later and names[first] in _AROUND else 0
    turned = {name: _AROUND[k - start] for k, name in enumerate(_AROUND)} | {"top": "top"}
    sides: list[str | None] = [*[None] * first, "main"]
    for name in later:
        if name not in (*turned, *_PASSED_OVER):
            raise InputError(f"Unknown view {name!r:.60}: choose from {', '.join((*turned, *_PASSED_OVER))}.")
        if (side := turned.get(name)) and (side == "front" or side in sides):
            raise InputError(f"The turnaround has two {name} views: call one of them 'skip'.")
        sides.append(side)
    return sides
