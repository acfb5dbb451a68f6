"""Pictures inside other files: a PDF's page, and the merged picture of a Krita or OpenRaster file."""

import io
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from PIL import Image

from ..wire.errors import InputError
from ..wire.files import MOST_FILE_BYTES

_MERGED = "mergedimage.png"
_PDF_SIZE = 2048
_PDFIUM = threading.Lock()  # It must not be used by two threads at once.


def is_pdf(content: bytes) -> bool:
    return content[:1024].lstrip().startswith(b"%PDF-")


def is_archive(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def merged_picture(content: bytes) -> bytes:
    """The PNG file in which a KRA or an ORA has all its layers together."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if archive.getinfo(_MERGED).file_size > MOST_FILE_BYTES:
                raise InputError(f"The file's merged picture is larger than {MOST_FILE_BYTES >> 20} MiB.")
            return archive.read(_MERGED)
    except KeyError as error:
        raise InputError("The file is an archive with no merged picture, so save it as KRA, ORA or PNG.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError("The image file is damaged or cut short.") from error


def pdf_pages(content: bytes) -> int:
    with _pdf(content) as document:
        return len(document)


def pdf_page(content: bytes, number: int) -> Image.Image:
    """Pages count from 1."""
    with _pdf(content) as document:
        check_page(number, len(document))
        page = document[number - 1]
        return page.render(_PDF_SIZE / max(*page.get_size(), 1)).to_pil().convert("RGB")


def check_page(number: int, count: int) -> None:
    if number > count:
        raise InputError(f"There is no page {number}: the file has {count}.")


@contextmanager
def _pdf(content: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        raise InputError("The PDF file is damaged, empty or locked by a password.") from error
