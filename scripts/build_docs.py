"""Fills the figures of the README and the manual from the results in leaderboard/.

A page marks where they go with comments, whose fields are separated by semicolons:

    <!-- table: MODEL; TITLE; COLUMN / COLUMN; ROW / ROW -->  ...  <!-- end -->
    <!-- number: MODEL; TASK; ROW; METRIC; FIELD -->72.5<!-- end -->
    <!-- summary: MODEL; COLUMN / COLUMN -->  ...  <!-- end -->
    <!-- masks: MODEL / MODEL; MASK / MASK -->  ...  <!-- end -->
    <!-- shipped: MODEL / MODEL -->  ...  <!-- end -->

MODEL may name a precision, as "gpt2 in float32". A row is named by its method and target, as "LoRA
context". A table with no rows named has them all. FIELD is a column of the CSV leaderboard, and is
`value` if it is left out. `summary` gives the means over the conflict tasks and the side effects,
`masks` what each shipped mask gained on dev, and `shipped` the methods that have masks. The
leaderboard's plot is drawn too.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from ph3_eval.conflicts.facts import goal
from ph3_eval.files import SHIPPED_MASKS, find_results
from ph3_eval.hashing import digest
from ph3_eval.heads.mask import load_mask
from ph3_eval.methods.registry import METHODS
from ph3_eval.reports.cells import Section, of_summary, sections
from ph3_eval.reports.figures import draw
from ph3_eval.reports.leaderboard import COLUMNS, lines, markdown_table, read_tables
from ph3_eval.reports.overview import overview
from ph3_eval.reports.summary import every_summary
from ph3_eval.reports.tables import Table

ROOT = Path(__file__).resolve().parents[1]
PLOT = ROOT / "docs" / "figures" / "control-both-ways.png"
T = TypeVar("T")
_MARKED = re.compile(r"(<!-- (\w+): (.*?) -->).*?(<!-- end -->)", re.DOTALL)


def _without(note: str, method: str) -> str:
    return re.sub(f"(?:, )?{note}", "", method).replace("(, ", "(").replace(" ()", "")


def _short(method: str) -> str:
    """Less a mask's file."""
    return _without(r"[\w-]+\.json", method)


def _name(method: object, target: object) -> str:
    """Less the settings that tuning chose too, which a page cannot foresee."""
    untuned = _without(r"\w+=[\d.]+", _short(str(method)))
    return f"{untuned} {target}".strip()


def _markdown(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    section = Section("", "", list(header), [[(text, None) for text in row] for row in rows])
    return f"\n\n{markdown_table(section)}\n\n"


def _once(pairs: Iterable[tuple[str, T]], name: str) -> list[T]:
    """The value under a name, if there is one. Two would leave the page's meaning open."""
    if len(found := [value for key, value in pairs if key == name]) > 1:
        raise ValueError(f"several rows are called {name}")
    return found


def _of_model(tables: Sequence[Table], model: str) -> list[Table]:
    name, _, dtype = model.partition(" in ")
    own = (table for table in tables if table.model.rpartition("/")[2] == name)
    return [table for table in own if dtype in ("", table.conditions.get("dtype"))]


def _columns(whole: Section, columns: str) -> tuple[list[str], list[list[str]]]:
    """The header and the rows' texts: the method, its target and the named columns."""
    header = ["Method", "Towards", *columns.split(" / ")]
    return header, [[row[whole.header.index(name)][0] for name in header] for row in whole.rows]


def table(tables: Sequence[Table], model: str, title: str, columns: str, rows: str = "") -> str:
    (whole,) = (each for each in sections(_of_model(tables, model)) if each.title == title)
    header, kept = _columns(whole, columns)
    if rows:
        named = [(_name(*row[:2]), row) for row in kept]
        kept = [_once(named, name).pop() for name in rows.split(" / ")]
    return _markdown(header, kept)


def number(
    tables: Sequence[Table], model: str, task: str, row: str, metric: str, field: str = "value"
) -> str:
    every = (dict(zip(COLUMNS, line, strict=True)) for line in lines(_of_model(tables, model)))
    (found,) = (
        line[field]
        for line in every
        if (line["task"], _name(line["method"], line["towards"]), line["metric"])
        == (task, row, metric)
    )
    sign = "+" * field.startswith("difference")
    return f"{found:,}" if isinstance(found, int) else f"{found:{sign}.1f}"


def summary(tables: Sequence[Table], model: str, columns: str) -> str:
    """A method with no figure in these columns is left out."""
    (whole,) = map(of_summary, every_summary(_of_model(tables, model)))
    header, rows = _columns(whole, columns)
    return _markdown(header, ([_short(row[0]), *row[1:]] for row in rows if any(row[2:])))


def _dev_gain(path: Path) -> str:
    if not path.exists():
        return ""
    mask = load_mask(path)
    rates = [(point, 100 * getattr(point, goal(mask.target))) for point in mask.dev or ()]
    plain = rates[0][1]
    if mask.is_empty:
        return f"{plain:.1f}; empty"
    chosen = mask.k, (mask.recipe or {}).get("chosen")
    (steered,) = (rate for point, rate in rates[1:] if (point.k, point.setting) == chosen)
    return (f"k={mask.k:g}: " if mask.k else "") + f"{plain:.1f} → {steered:.1f}"


def masks(_: Sequence[Table], names: str, kinds: str) -> str:
    cells = {
        model: [_dev_gain(SHIPPED_MASKS / model / f"{kind}.json") for kind in kinds.split(" / ")]
        for model in names.split(" / ")
    }
    if not all(map(any, [*cells.values(), *zip(*cells.values(), strict=True)])):
        raise ValueError("a whole row or column is empty")
    return _markdown(["Model", *kinds.split(" / ")], ([name, *own] for name, own in cells.items()))


def shipped(_: Sequence[Table], names: str) -> str:
    if set(models := names.split(" / ")) != {path.name for path in SHIPPED_MASKS.iterdir()}:
        raise ValueError("these are not the models that have masks")

    def labels(model: str) -> str:
        made = {load_mask(path).method for path in (SHIPPED_MASKS / model).glob("*.json")}
        return ", ".join(method.label for name, method in METHODS.items() if name in made)

    return _markdown(["Model", "Methods"], ([model, labels(model)] for model in models))


_MAKERS: dict[str, Callable[..., str]] = {
    make.__name__: make for make in (table, number, summary, masks, shipped)
}


def filled(text: str, tables: Sequence[Table]) -> str:
    def fill(mark: re.Match[str]) -> str:
        try:
            return mark[1] + _MAKERS[mark[2]](tables, *mark[3].split("; ")) + mark[4]
        except (LookupError, ValueError) as error:
            raise SystemExit(f"No single result fits {mark[1]}: {error}") from None

    return _MARKED.sub(fill, text)


def stored_tables() -> list[Table]:
    return read_tables(find_results(ROOT / "leaderboard"))


def stamp(tables: Sequence[Table]) -> str:
    """The plot carries this hash of its data, since its pixels change with Matplotlib's version."""
    return digest(list(lines(tables)))


def pages(tables: Sequence[Table]) -> dict[Path, str]:
    """Each page as it should be."""
    paths = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return {path: filled(path.read_text(encoding="utf-8"), tables) for path in paths}


if __name__ == "__main__":
    stored = stored_tables()
    for path, text in pages(stored).items():
        path.write_text(text, encoding="utf-8")
    if chart := overview(stored):
        draw(chart).savefig(PLOT, dpi=90, metadata={"Software": None, "Source": stamp(stored)})
