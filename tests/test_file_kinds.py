"""Files as phones, painting programs and scanners save them."""

import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import apart, drawn, example, oval
from PIL import Image

import sketchlift
from sketchlift.cli import main
from sketchlift.sketch.decode import decode
from sketchlift.sketch.normalise import normalise

FIXTURES = Path(__file__).with_name("fixtures")
MUG = drawn(example("mug"))
RING = drawn([oval(256, 256, 100)])


def saved(format, *pages):
    first, *rest = (page.copy() for page in pages)
    first.save(content := io.BytesIO(), format, save_all=bool(rest), append_images=rest)
    return content.getvalue()


def archive(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as opened:
        for name, data in files.items():
            opened.writestr(name, data)
    return content.getvalue()


def psd():
    head = b"8BPS" + struct.pack(">H6xHIIHH", 1, 3, *MUG.size, 8, 3) + bytes(14)
    return head + np.asarray(MUG).transpose(2, 0, 1).tobytes()


KINDS = {
    "avif": lambda: saved("AVIF", MUG),
    "heic": lambda: (FIXTURES / "mug.heic").read_bytes(),
    "psd": psd,
    "pdf": lambda: saved("PDF", MUG),
    "kra": lambda: archive(mimetype="application/x-krita", **{"mergedimage.png": saved("PNG", MUG)}),
    "ora": lambda: archive(mimetype="image/openraster", **{"mergedimage.png": saved("PNG", MUG.convert("RGBA"))}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_the_same_ink_and_a_clear_error_when_cut_short(kind):
    content = KINDS[kind]()
    wanted, found = normalise(np.asarray(MUG)).ink, normalise(content).ink
    assert max(apart(found, wanted).max(), apart(wanted, found).max()) < 3
    with pytest.raises(sketchlift.InputError, match=r"damaged|neither"):
        decode(content[: len(content) // 3])


def test_an_archive_without_a_picture_is_explained():
    with pytest.raises(sketchlift.InputError, match="no merged picture"):
        decode(archive(notes="none"))


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_the_page_that_was_read_is_named_and_another_can_be_chosen(format):
    content = saved(format, MUG, RING)
    with pytest.warns(UserWarning, match="Page 1 of 2"):
        sketchlift.segment(content)
    second = np.asarray(decode(content, 2).convert("L").resize(RING.size, Image.Resampling.BOX), float)
    assert np.abs(second - np.asarray(RING.convert("L"))).mean() < 2
    with pytest.raises(sketchlift.InputError, match="no page 3: the file has 2"):
        decode(content, 3)


def test_a_folder_run_reads_these_kinds_and_names_what_it_passed_over(tmp_path, capsys):
    (tmp_path / "mug.ora").write_bytes(KINDS["ora"]())
    for name in ("mug.xcf", "notes.txt", ".hidden"):
        (tmp_path / name).write_text("something else")
    assert main(["segment", str(tmp_path), "-o", str(tmp_path / "out")]) == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["mug.json"]
    assert capsys.readouterr().out.strip().endswith(": mug.xcf, notes.txt")
