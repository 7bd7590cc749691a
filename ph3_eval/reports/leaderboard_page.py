"""The leaderboard as one page, with its figures inside."""

from collections.abc import Sequence
from typing import Any

from ph3_eval.reports import svg
from ph3_eval.reports.cells import LEGEND, sections
from ph3_eval.reports.html import fill
from ph3_eval.reports.leaderboard_charts import by_model, model_charts
from ph3_eval.reports.progress import progress
from ph3_eval.reports.tables import Table


def _model(name: str, tables: list[Table]) -> dict[str, Any]:
    charts = model_charts(tables)
    return {
        "name": name,
        "side_effects": list(map(svg.lay_out, charts.side_effects)),
        "plot": charts.rates and svg.lay_out(charts.rates),
        "tables": sections(tables),
        "masks": list(map(svg.lay_out, charts.masks)),
    }


def page(tables: Sequence[Table]) -> str:
    with progress(by_model(tables), "Drawing", "model") as models:
        return fill(
            "leaderboard.html",
            title="Memory against context",
            legend=LEGEND,
            markers=svg.MARKER_PATHS,
            colour_bar=svg.colour_bar(),
            models=(_model(*each) for each in models),
        )
