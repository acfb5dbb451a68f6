"""The drawings that go with each main one: from other sides, or as it was before."""

from pathlib import Path
from typing import Any

from ..wire.errors import InputError
from .batch import Source, Task, as_path
from .paths import by_stem, drawings_in, is_folder


class Partners:
    """Each is one drawing, or a folder of them that are named as the main ones are. `paths` has all that are files."""

    def __init__(self, for_folder: bool, **given: Any) -> None:
        self._given = {name: as_path(source) for name, source in given.items() if source is not None}
        self._folders: dict[str, dict[str, list[Path]]] = {}
        self.paths = [source for source in self._given.values() if isinstance(source, Path)]
        for name, source in self._given.items():
            if isinstance(source, Path) and is_folder(source):
                self._folders[name] = by_stem(found := drawings_in(source))
                self.paths += found
            elif for_folder:
                raise InputError(f"A folder of drawings needs a folder of {name} drawings with the same names.")

    def of(self, task: Task) -> dict[str, Source]:
        return self._given | {name: self._in_folder(name, Path(str(task.source))) for name in self._folders}

    def _in_folder(self, name: str, drawing: Path) -> Path:
        alike = self._folders[name].get(drawing.stem, [])
        found = [path for path in alike if path.name == drawing.name] or alike
        if len(found) != 1:
            raise InputError(
                f"{self._given[name]} must hold one {name} drawing named {drawing.stem}, and has {len(found)}."
            )
        return found[0]
