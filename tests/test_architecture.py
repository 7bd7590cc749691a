"""The shape that docs/architecture.md describes."""

import ast
from pathlib import Path

import pytest

from ph3_eval.methods.choice import directed_names
from ph3_eval.methods.registry import METHODS

ROOT = Path(__file__).parents[1]
# A module may import from its own line and from those below it.
LAYERS = [
    ["__init__", "__main__", "api", "cli"],
    ["harness.comparing", "harness.run", "harness.export", "harness.ask"],
    ["harness.masks", "harness.loading"],
    ["harness.tasks", "harness.conflict_task"],
    ["harness.backend", "harness.__init__"],
    ["mechanism"],
    ["methods"],
    ["training"],
    ["search"],
    ["decoding"],
    ["reports"],
    ["heads"],
    ["nq", "lambada", "conflicts", "own_text", "sources", "journal"],
    ["reading", "labels", "hashing", "redaction", "distributed", "devices", "files"],
    ["errors", "logs", "ordering", "scores"],
]
SOURCES = sorted((ROOT / "ph3_eval").rglob("*.py"))


def name_of(path):
    return ".".join(path.relative_to(ROOT / "ph3_eval").with_suffix("").parts)


def layer_of(module):
    (layer,) = (
        i for i, names in enumerate(LAYERS) for n in names if f"{module}.".startswith(f"{n}.")
    )
    return layer


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    for path in SOURCES:
        name = name_of(path)
        for imported in imports(path):
            package, _, module = imported.partition(".")
            assert package != "ph3_eval" or layer_of(module) >= layer_of(name), (name, imported)
            assert package != "lm_eval" or name.startswith("harness."), (name, imported)


def test_nothing_outside_the_methods_names_one():
    names = {*METHODS, *directed_names(), *(m.label for m in METHODS.values())}
    # These also name the backend, a task's record, a source, a column, a metric, the plain run.
    names -= {"ph3", "memory", "context", "prompt", "Base", "trust", "Trust"}
    names -= {"LoRA"}  # and a kind of export
    for path in SOURCES:
        if not name_of(path).startswith(("methods.", "reports.version_1")):
            nodes = ast.walk(ast.parse(path.read_text()))
            assert not {n.value for n in nodes if isinstance(n, ast.Constant)} & names, path


@pytest.mark.parametrize("path", sorted((ROOT / "tests").glob("*.py")), ids=lambda path: path.name)
def test_no_test_imports_another(path):
    assert not [
        name for name in imports(path) if name.startswith(("tests.test_", "tests.conftest"))
    ]
