"""The leaderboard for Python: a DataFrame, and Matplotlib figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pandas import DataFrame

from ph3_eval.files import find_results
from ph3_eval.reports.leaderboard import COLUMNS, lines, read_tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def frame(paths: Sequence[Path]) -> DataFrame:
    numbers = dict.fromkeys(COLUMNS[COLUMNS.index("value") : COLUMNS.index("made_on")], float)
    return DataFrame(list(lines(read_tables(paths))), columns=list(COLUMNS)).astype(numbers)


def read_results(folder: str | Path) -> DataFrame:
    """The lines of the CSV leaderboard, from every results file under `folder`."""
    return frame(find_results(Path(folder).expanduser()))


def plot_results(folder: str | Path) -> dict[str, "Figure"]:
    """The figures of the HTML leaderboard, by title."""
    from ph3_eval.reports.figures import draw
    from ph3_eval.reports.leaderboard_charts import by_title

    charts = by_title(read_tables(find_results(Path(folder).expanduser())))
    return {title: draw(chart) for title, chart in charts.items()}
