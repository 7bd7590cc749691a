"""Fills the figures of the README and the manual from the results in leaderboard/.

A page marks where they go with comments, whose fields are separated by semicolons:

    <!-- table: MODEL; TITLE; COLUMN / COLUMN; ROW / ROW -->  ...  <!-- end -->
    <!-- number: MODEL; TASK; ROW; METRIC; FIELD -->72.5<!-- end -->

A row is named by its method and target, as "LoRA context". A table with no rows named has them
all. FIELD is a column of the CSV leaderboard, and is `value` if it is left out.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from ph3_eval.files import find_results
from ph3_eval.reports.cells import Section, sections
from ph3_eval.reports.leaderboard import COLUMNS, lines, markdown_table, read_tables
from ph3_eval.reports.tables import Table

ROOT = Path(__file__).resolve().parents[1]
_MARKED = re.compile(r"(<!-- (table|number): (.*?) -->).*?(<!-- end -->)", re.DOTALL)


def _name(method: object, target: object) -> str:
    """Less the settings that tuning chose, which a page cannot know beforehand."""
    method = re.sub(r" \((?:\w+=[\d.]+(?:, )?)+\)", "", str(method))
    return f"{method} {target}".strip()


def _of_model(tables: Sequence[Table], model: str) -> list[Table]:
    return [table for table in tables if table.model.rpartition("/")[2] == model]


def table(tables: Sequence[Table], model: str, title: str, columns: str, rows: str = "") -> str:
    (whole,) = (each for each in sections(_of_model(tables, model)) if each.title == title)
    header, kept = ["Method", "Towards", *columns.split(" / ")], whole.rows
    if rows:
        by_name = {_name(row[0][0], row[1][0]): row for row in kept}
        kept = [by_name[name] for name in rows.split(" / ")]
    cells = [[row[whole.header.index(name)] for name in header] for row in kept]
    return f"\n\n{markdown_table(Section(title, '', header, cells))}\n\n"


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


def filled(text: str, tables: Sequence[Table]) -> str:
    def fill(mark: re.Match[str]) -> str:
        make = table if mark[2] == "table" else number
        try:
            return mark[1] + make(tables, *mark[3].split("; ")) + mark[4]
        except (KeyError, ValueError) as error:
            raise SystemExit(f"No single result fits {mark[1]}: {error}") from None

    return _MARKED.sub(fill, text)


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    tables = read_tables(find_results(ROOT / "leaderboard"))
    paths = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return {path: filled(path.read_text(encoding="utf-8"), tables) for path in paths}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
