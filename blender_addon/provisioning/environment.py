"""A folder of unpacked wheels, which Blender's Python runs as a separate process.

It is no venv, since that would break whenever Blender moves. Nor does pip fill it: torch's deepest files would be past
the length of path that Windows allows it.
"""

import contextlib
import json
import os
import shutil
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

_ISOLATION = '''"""Hides the packages of Blender's own Python from the server and from the processes that it starts."""
import os, site, sys
sys.path[:] = [path for path in sys.path if not path.endswith(("site-packages", "dist-packages"))]
site.addsitedir(os.path.dirname(__file__))
'''


def variables(python_path: Path | None = None) -> dict[str, str]:
    """For another process. Blender's own Python settings would break it."""
    kept = {key: value for key, value in os.environ.items() if key not in ("PYTHONHOME", "PYTHONPATH")}
    return kept | ({"PYTHONPATH": str(python_path), "PYTHONNOUSERSITE": "1"} if python_path else {})


class Environment:
    def __init__(self, home: Path) -> None:
        self.folder = home / f"py3{sys.version_info.minor}"
        self._root = Path(f"\\\\?\\{self.folder}") if os.name == "nt" and self.folder.drive[1:] == ":" else self.folder
        self._records, self._stamp = self._root / ".wheels", self._root / ".stamp.json"

    def stamp(self) -> dict[str, Any]:
        """Its torch `build`, the `needs` that its libraries meet, and Sketchlift's `wheel`. Each is set when true."""
        try:
            return json.loads(self._stamp.read_bytes())
        except (OSError, ValueError):
            return {}

    def set_stamp(self, **content: object) -> None:
        self._records.mkdir(parents=True, exist_ok=True)
        (self._root / "sitecustomize.py").write_text(_ISOLATION)
        (new := self._stamp.with_suffix(".new")).write_text(json.dumps(content))
        new.replace(self._stamp)

    def wheels(self) -> list[str]:
        return [record.name for record in self._records.glob("*.whl")]

    def holds(self, wheel: str) -> bool:
        """With none of its files missing, as they are after an interruption or a virus scanner."""
        files = self._files(wheel)
        return bool(files) and all(path.exists() for path in files)

    def unpack(self, wheel: Path, advance: Callable[[int], None] = lambda packed_bytes: None) -> None:
        with zipfile.ZipFile(wheel) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            for member in members:
                top, _, rest = member.filename.partition("/")
                if top.endswith(".data") and rest.startswith(("purelib/", "platlib/")):
                    member.filename = rest.partition("/")[2]
            # The record comes first, so that a part can be removed. It names a file that is made only at the end.
            done = f".wheels/{wheel.name}.done"
            (self._records / wheel.name).write_text(json.dumps([done, *(member.filename for member in members)]))
            for member in members:
                path = Path(archive.extract(member, self._root))
                if member.external_attr >> 16 & 0o100:
                    path.chmod(0o755)
                advance(member.compress_size)
            (self._root / done).touch()

    def remove(self, wheel: str) -> None:
        files = self._files(wheel)
        for path in files:
            path.unlink(missing_ok=True)
        folders = {self._root / parent for path in files for parent in path.relative_to(self._root).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
            with contextlib.suppress(OSError):  # Another wheel's files are in it.
                folder.rmdir()
        (self._records / wheel).unlink(missing_ok=True)

    def _files(self, wheel: str) -> list[Path]:
        try:
            names = json.loads((self._records / wheel).read_bytes())
        except (OSError, ValueError):
            return []
        return [self._root / name for name in names if ".." not in Path(name).parts and not Path(name).anchor]
