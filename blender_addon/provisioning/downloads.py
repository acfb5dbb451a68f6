"""Fetching wheels. Unlike pip, this knows their size beforehand, and goes on from the byte where it was stopped."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import Request, urlopen

_TRIES = 4
_SECONDS_OF_SILENCE = 30


class SetUpError(Exception):
    """Its message is one sentence, fit to show as it is."""


@dataclass(frozen=True)
class Wheel:
    url: str
    sha256: str | None

    @property
    def name(self) -> str:
        return Path(unquote(urlsplit(self.url).path)).name

    def size(self) -> int:
        try:
            with self._open("HEAD", 0) as response:
                return int(response.headers.get("Content-Length", 0))
        except (OSError, HTTPException) as error:
            raise self._failure(error) from error

    def fetch(self, path: Path, size: int, advance: Callable[[int], None]) -> None:
        """Completes the file at `path`. `advance` hears of each change in its length."""
        with path.open("ab") as file:
            failures = 0
            while not size or file.tell() < size:
                had, cause = file.tell(), "it was cut short"
                try:
                    with self._open("GET", had) as response:
                        if response.status != 206:  # The whole file comes.
                            advance(-had)
                            file.seek(file.truncate(0))
                        while chunk := response.read1(1 << 18):
                            advance(file.write(chunk))
                            file.flush()
                    size = size or file.tell()
                except (OSError, HTTPException) as error:
                    cause = str(getattr(error, "reason", None) or getattr(error, "strerror", None) or error)
                failures = 0 if file.tell() > had else failures + 1
                if failures == _TRIES:
                    raise self._failure(cause)
        with path.open("rb") as whole:
            is_sound = self.sha256 in (None, hashlib.file_digest(whole, "sha256").hexdigest())
        if not is_sound:
            path.unlink()
            raise self._failure("it came damaged")

    def _open(self, method: str, start: int) -> HTTPResponse:
        headers = {"User-Agent": "Sketchlift"} | ({"Range": f"bytes={start}-"} if start else {})
        return urlopen(Request(self.url, headers=headers, method=method), timeout=_SECONDS_OF_SILENCE)

    def _failure(self, cause: object) -> SetUpError:
        package = self.name.partition("-")[0]
        return SetUpError(f"The download of {package} stopped ({cause}), so press Set Up to go on.")
