"""Data goes one way through the package, and so do imports."""

import ast
import sys
from importlib.util import resolve_name

import pytest
from helpers import ROOT

PACKAGE = ROOT / "server" / "sketchlift"
ORDER = [
    *("wire", "geometry", "networks", "sketch", "parts", "variants", "views", "solid", "surface", "exact"),
    *(
        "editing",
        "asset",
        "pipeline",
        "operations",
        "service",
        "blender",
        "commands",
        "api",
        "cli",
        "__init__",
        "__main__",
    ),
]


def imports(layer):
    """Each file of a folder or module, with the full name of each thing that it imports, even inside a function."""
    for path in [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]:
        package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path.name, [*module.split("."), alias.name]) for alias in node.names)


def test_everything_has_its_place_in_the_order():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} == set(ORDER)


@pytest.mark.parametrize("layer", ORDER)
def test_a_folder_imports_only_from_those_before_it(layer):
    allowed = ORDER[: ORDER.index(layer) + 1]
    assert not [(file, name) for file, name in imports(layer) if name[0] == "sketchlift" and name[1] not in allowed]


def test_the_wire_needs_only_what_the_extension_carries():
    assert {name[0] for _, name in imports("wire")} - sys.stdlib_module_names <= {
        "sketchlift",
        "numpy",
        "zmq",
        "msgpack",
    }


def test_only_the_command_line_reaches_into_training():
    assert {layer for layer in ORDER for _, name in imports(layer) if name[0] == "sketchlift_training"} == {"cli"}
