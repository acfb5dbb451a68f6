"""Which Blender `sketchlift install` takes. These ones only say their version."""

import pytest

from sketchlift.blender.finding import blender_program


@pytest.fixture
def put(tmp_path, monkeypatch):
    for name, folder in {"HOME": "", "PATH": "bin", "LOCALAPPDATA": "Local", "XDG_DATA_HOME": "data"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))

    def put(name, says):
        (path := tmp_path / name).parent.mkdir(parents=True)
        path.write_text(f"#!/bin/sh\necho '{says}'\n")
        path.chmod(0o755)
        return path

    return put


def test_the_newest_is_taken_whatever_its_folder_is_called(put):
    put("blender-94.3.2-linux-x64/blender", "Blender 94.3.2")
    unnumbered = put(".steam/steam/steamapps/common/Blender/blender", "Blender 94.10.0 LTS")
    assert blender_program(None) == unnumbered
    flatpak = put("data/flatpak/exports/bin/org.blender.Blender", "Blender 95.0.1")
    assert blender_program(None) == flatpak
    store = put("Local/Microsoft/WindowsApps/BlenderFoundation.Blender96.2LTS_x/blender-launcher.exe", "")
    assert blender_program(None) == store


@pytest.mark.parametrize(("version", "is_taken"), [("4.3.0", True), ("3.4.1", False)])
def test_the_one_on_the_path_comes_first_unless_it_is_too_old(put, version, is_taken):
    on_path, newest = put("bin/blender", f"Blender {version}"), put("blender/blender", "Blender 95.0.0")
    assert blender_program(None) == (on_path if is_taken else newest)
