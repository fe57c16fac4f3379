"""The shape of the source. Every import counts: in a function or under TYPE_CHECKING too."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORE, DASHBOARD = ROOT / "core/pestolab", ROOT / "dashboard/pestolab_dashboard"


def nodes(package):
    """Each file's path, with every node of its syntax tree."""
    for path in sorted(package.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path.relative_to(package.parent), node


def imports(package):
    """Each importing file, with the parts of a dotted name that it imports."""
    for path, node in nodes(package):
        if isinstance(node, ast.Import):
            yield from ((path, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = path.parts[: -node.level] if node.level else ()
            module = node.module.split(".") if node.module else ()
            yield from ((path, [*start, *module, alias.name]) for alias in node.names)


def file_of(package, name):
    """The package's file that a dotted name comes from, or None."""
    for length in range(len(name), 0, -1):
        stem = Path(*name[:length])
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            # Not `exists`, which on some systems takes the class Fit for the file fit.py.
            if path.name in {p.name for p in (package.parent / path.parent).glob("*.py")}:
                return path


def circles(package):
    """A circle between the files, and one at each depth of folders, where there is any."""
    own = [(path, name) for path, name in imports(package) if name[0] == package.name]
    edges = {(path, file_of(package, name)) for path, name in own}
    found = set()
    for depth in range(2, max(len(path.parts) for edge in edges for path in edge) + 1):
        graph = defaultdict(set)
        for edge in edges:
            importer, imported = ("/".join(path.parts[:depth]) for path in edge)
            graph[importer] |= {imported} - {importer}
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found.add(" imports ".join(reversed(error.args[1])))
    return found


@pytest.mark.parametrize("package", [CORE, DASHBOARD], ids=["core", "dashboard"])
def test_nothing_imports_in_a_circle(package):
    assert not circles(package)


@pytest.mark.parametrize(
    ("files", "is_circle"),
    [
        ({"a/x": "import p.b.x", "b/x": "import p.b.y", "b/y": ""}, False),
        ({"a/x": "import p.b.x", "b/x": "", "b/y": "from p.a import x"}, True),
        ({"a/x": "from . import y", "a/y": "def f():\n from p.a.x import g"}, True),
        ({"__init__": "from p.x import f", "x": "if TYPE_CHECKING:\n import p"}, True),
    ],
)
def test_circles_are_found(tmp_path, files, is_circle):
    for name, text in files.items():
        path = tmp_path / "p" / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert bool(circles(tmp_path / "p")) == is_circle


def test_the_core_has_few_loose_modules():
    assert len(list(CORE.glob("*.py"))) <= 10


def test_the_core_needs_no_dashboard():
    banned = {DASHBOARD.name, "dash", "plotly"}
    assert not [(path, name) for path, name in imports(CORE) if name[0] in banned]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path, node in (*nodes(CORE), *nodes(DASHBOARD)):
        if isinstance(node, ast.ClassDef):
            homes[node.name].append(str(path))
    assert not {name: paths for name, paths in homes.items() if len(paths) > 1}
