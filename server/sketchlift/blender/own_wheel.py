"""Sketchlift's own wheel, made from the installed package, since its source folder may be long gone."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_WHEEL = b"Wheel-Version: 1.0\nGenerator: sketchlift\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Its name, whose build tag changes with its content, and that content. It has the server, and not the trainer."""
    installed = distribution("sketchlift")
    about = f"sketchlift-{installed.version}.dist-info"
    paths = sorted(path for path in _PACKAGE.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    files = {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}
    for name in ("METADATA", "licenses/LICENSE"):
        files[f"{about}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{about}/WHEEL"] = _WHEEL
    record = "".join(f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{about}/RECORD"] = f"{record}{about}/RECORD,,\n".encode()
    tag = hashlib.sha256(record.encode()).hexdigest()[:12]
    return f"sketchlift-{installed.version}-0{tag}-py3-none-any.whl", zipped(files)


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            is_dense = name.endswith((".whl", ".safetensors"))
            archive.writestr(name, data, zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
