"""The leaderboard as one page, with its figures and examples inside."""

from collections.abc import Sequence
from typing import Any

from ph3_eval.reports import cells, svg
from ph3_eval.reports.captions import legend
from ph3_eval.reports.charts import families
from ph3_eval.reports.example_data import pack
from ph3_eval.reports.examples import MOST_RUNS, read_examples
from ph3_eval.reports.html import fill
from ph3_eval.reports.leaderboard_charts import model_charts
from ph3_eval.reports.overview import overview
from ph3_eval.reports.progress import progress
from ph3_eval.reports.summary import summarise
from ph3_eval.reports.tables import Table, by_model, numbers


def _model(name: str, tables: list[Table], methods: Sequence[str]) -> dict[str, Any]:
    charts = model_charts(tables, methods)
    return {
        "name": name,
        "summaries": [(numbers(each.tables), cells.of_summary(each)) for each in summarise(tables)],
        "tables": [(table.number, cells.of_table(table)) for table in tables],
        "side_effects": list(map(svg.lay_out, charts.side_effects)),
        "trust": charts.trust and svg.lay_out(charts.trust),
        "rates": charts.rates and svg.lay_out(charts.rates),
        "strengths": list(map(svg.lay_out, charts.strengths)),
        "masks": list(map(svg.lay_out, charts.masks)),
    }


def _examples(tables: Sequence[Table]) -> dict[str, Any] | None:
    if not (found := read_examples(tables)):
        return None
    counts = [c for each in found for run in each.runs if (c := run.row.run.completeness)]
    return pack(found)._asdict() | {
        "tables": {each.table.number for each in found},
        "replies": sum(each.replies + each.closed_book_replies for each in counts),
        "runs": len(counts),
        "all_runs": sum(bool(row.run.completeness) for table in tables for row in table.rows),
        "most_runs": MOST_RUNS,
    }


def page(tables: Sequence[Table], with_examples: bool = True) -> str:
    examples = _examples(tables) if with_examples else None
    methods = families(tables)
    with progress(by_model(tables), "Drawing", "model") as models:
        return fill(
            "leaderboard.html",
            title="Memory against context",
            legend=legend(tables),
            markers=svg.MARKER_PATHS,
            colour_bar=svg.colour_bar(),
            overview=(chart := overview(tables)) and svg.lay_out(chart),
            models=(_model(name, own, methods) for name, own in models),
            examples=examples,
            with_examples=with_examples,
        )
