"""The leaderboard as Markdown, CSV, LaTeX, one self-contained page or one figure."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import get_args

from tabulate import tabulate

from ph3_eval.errors import PH3Error
from ph3_eval.files import FigureFormat
from ph3_eval.reports.captions import legend
from ph3_eval.reports.cells import Section, sections
from ph3_eval.reports.latex import latex
from ph3_eval.reports.progress import progress
from ph3_eval.reports.runs import read_runs
from ph3_eval.reports.tables import Table, by_model, tabulate_runs

FIGURE_FORMATS = get_args(FigureFormat)
_FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "markdown",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".tex": "latex",
} | {f".{name}": name for name in FIGURE_FORMATS}
COLUMNS = (
    *("table", "model", "task", "method", "towards", "conditions", "metric", "n", "few"),
    *("value", "low", "high", "difference", "difference_low", "difference_high"),
    *("unfinished", "replies", "made_on"),
)


def format_of(out: Path | None) -> str:
    ending = out.suffix.lower() if out else ".md"
    if ending not in _FORMATS:
        raise PH3Error(
            f"Cannot tell a format from the name {out}. End it in one of {', '.join(_FORMATS)}, "
            "or give --format."
        )
    return _FORMATS[ending]


def read_tables(paths: Sequence[Path]) -> list[Table]:
    with progress(paths, "Reading results", "file") as files:
        tables = tabulate_runs(run for path in files for run in read_runs(path))
    if not tables:
        raise PH3Error(
            "No results of a ph3 task were found. Make some with `ph3-eval compare`, or with "
            "lm_eval and --output_path."
        )
    return tables


def render(paths: Sequence[Path], format: str, with_examples: bool = True) -> str:
    tables = read_tables(paths)
    if format == "html":
        from ph3_eval.reports.leaderboard_page import page  # Matplotlib is slow to import

        return page(tables, with_examples)
    return {"csv": _csv, "latex": latex, "markdown": _markdown}[format](tables)


def render_figure(paths: Sequence[Path], format: str, words: str | None = None) -> bytes:
    """The figure whose title is `words` or holds them, or else the first."""
    from ph3_eval.reports.figures import draw, image
    from ph3_eval.reports.leaderboard_charts import by_title

    if not (charts := by_title(read_tables(paths))):
        raise PH3Error("These results give no figure. That takes a task of conflicts or records.")
    titles = [title for title in charts if (words or "").lower() in title.lower()]
    if words and words not in charts and len(titles) != 1:
        listed = "".join(f"\n  {title}" for title in titles or charts)
        many = "Several figures have" if titles else "No figure has"
        raise PH3Error(f"{many} {words!r} in the title. Give --figure one of these:{listed}")
    return image(draw(charts[words if words in charts else titles[0]]), format)


def _escape(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def markdown_table(section: Section) -> str:
    texts = [[_escape(text) for text, _ in row] for row in section.rows]
    return tabulate(texts, list(map(_escape, section.header)), "pipe", disable_numparse=True)


def _markdown(tables: Sequence[Table]) -> str:
    parts = []
    for model, own in by_model(tables):
        parts.append(f"## {_escape(model)}")
        for each in sections(own):
            parts += [f"### {_escape(each.title)}", _escape(each.caption), markdown_table(each)]
    return "\n\n".join([*parts, legend(tables)]) + "\n"


def _as_text(text: str) -> str:
    """Stop a spreadsheet from reading text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def lines(tables: Sequence[Table]) -> Iterator[list[object]]:
    """One for each method and metric, with a value or None for each of `COLUMNS`."""
    for table in tables:
        conditions = " ".join(f"{key}={value};" for key, value in table.conditions.items())
        conditions += f" differing Base runs={table.bases};" * (table.bases > 1)
        for row, metric in product(table.rows, table.metrics):
            line: list[object] = [table.number, table.model, table.task, row.method]
            line += row.run.target, conditions, metric, table.counts[metric], table.is_thin(metric)
            for estimate in (row.rates.get(metric), row.differences.get(metric)):
                line += [round(v, 3) for v in vars(estimate).values()] if estimate else [None] * 3
            counts = row.run.completeness
            line += (counts.unfinished, counts.replies) if counts else (None, None)
            yield [*line, row.run.made_on]


def _csv(tables: Sequence[Table]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(COLUMNS)
    for line in lines(tables):
        writer.writerow(_as_text(value) if isinstance(value, str) else value for value in line)
    return output.getvalue()
