"""The files of `ph3-eval explain`: a page, its figures and the numbers."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ph3_eval.reports.charts import COLOURS
from ph3_eval.reports.figures import heat_map, line, panels, plain, png
from ph3_eval.reports.html import fill

PAGE, NUMBERS = "report.html", "numbers.json"
_SIDES = ("memory", "context")
_NAMES = {"mlp": "MLP", "attention": "Attention"}


def _knock_out(result: dict[str, dict[str, list[float]]]) -> Figure:
    figure, all_axes = panels(2, 6, 3.4)
    for axes, (component, effects) in zip(all_axes, result.items(), strict=True):
        rows = 100 * np.array(list(effects.values()))[::-1]
        heat_map(
            axes, rows, "Middle layer of the window", "Element", "Change in probability (points)"
        )
        axes.set_yticks(range(len(effects)), list(effects)[::-1])
        axes.set_title(f"{_NAMES[component]} updates zeroed")
    return figure


def _curves(curves: dict[str, list[float]], x: str, y: str) -> Figure:
    figure, (axes,) = panels(1, 9, 3.6)
    for index, (name, values) in enumerate(curves.items()):
        line(axes, index, range(len(values)), 100 * np.array(values), _NAMES.get(name, name))
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.set(xlabel=x, ylabel=y)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _extraction(result: dict[str, list[float]]) -> Figure:
    return _curves(result, "Layer", "Extraction rate (%)")


def _flow(result: dict[str, list[float]]) -> Figure:
    result = dict(sorted(result.items()))  # so that an element has one colour in every figure
    return _curves(result, "Middle layer of the window", "Relative change in probability (%)")


def _heads(result: dict[str, list[list[float]]]) -> Figure:
    figure, all_axes = panels(len(result))
    for axes, (method, scores) in zip(all_axes, result.items(), strict=True):
        heat_map(axes, scores, "Head", "Layer", "Score")
        axes.set_title(plain(method))
    return figure


def _head_extraction(result: dict[str, dict[str, dict[str, float]]]) -> Figure:
    figure, all_axes = panels(len(result), 5, 3.6)
    for axes, (method, groups) in zip(all_axes, result.items(), strict=True):
        for index, side in enumerate(_SIDES):
            places = np.arange(len(groups)) + 0.4 * index - 0.2
            heights = [100 * rates[side] for rates in groups.values()]
            bars = axes.bar(places, heights, 0.4, color=COLOURS[index], label=f"{side} answer")
            axes.bar_label(bars, fmt="%.0f")
        axes.set_xticks(range(len(groups)), list(groups))
        axes.set(xlabel="5% of heads", ylabel="Extraction rate (%)", ylim=(0, 108))
        axes.set_title(f"Heads ranked by {plain(method).lower()}")
        axes.legend()
    return figure


@dataclass(frozen=True)
class Experiment:
    heading: str
    file: str
    draw: Callable[[Any], Figure]
    reading: str


KNOCK_OUT = Experiment(
    "1. Knocking out components",
    "1-knock-out",
    _knock_out,
    "Blue cells are updates that the answer needs: without them its probability falls. "
    "Red ones work against it.",
)
EXTRACTION = Experiment(
    "2. Extracting the attribute",
    "2-extraction",
    _extraction,
    "How often a layer's update to the last token, read through the output matrix, is already "
    "the answer's first token. Peaks are where the answer is written.",
)
FLOW = Experiment(
    "3. Blocking the flow to the last token",
    "3-flow",
    _flow,
    "A dip means that the answer depends on what the last token reads from that element in "
    "those layers; a rise means that the element speaks against it.",
)
SUPPORT = Experiment("4. A supporting and a conflicting context", "4-support", _flow, FLOW.reading)
HEADS = Experiment(
    "5. Memory heads and context heads",
    "5-heads",
    _heads,
    "Red heads push towards that side's answer, and blue ones away from it.",
)
HEAD_EXTRACTION = Experiment(
    "6. What the heads extract",
    "6-head-extraction",
    _head_extraction,
    "How often some head of the group, read through the output matrix, writes the first token "
    "of each answer. Specialised heads have one tall bar.",
)
FIGURES = [
    f"{e.file}-*.png" for e in (KNOCK_OUT, EXTRACTION, FLOW, SUPPORT, HEADS, HEAD_EXTRACTION)
]


@dataclass(frozen=True)
class Chart:
    section: str
    file: str
    title: str
    reading: str
    figure: Figure | None

    @cached_property
    def image(self) -> bytes | None:
        return png(self.figure) if self.figure else None


def _chart(experiment: Experiment, name: str, title: str, data: Any, note: str = "") -> Chart:
    title, figure = f"{title}, {data['examples']} examples", None
    if data["result"] is not None:
        figure = experiment.draw(data["result"])
        figure.suptitle(title)
    reading = f"{experiment.reading} {note}".strip()
    return Chart(experiment.heading, f"{experiment.file}-{name}.png", title, reading, figure)


def _by_label(report: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
    """An experiment whose result is by scorer, with the scorers' labels for their names."""
    result = data["result"]
    return data | {"result": result and {report["scorers"][k]: v for k, v in result.items()}}


def _charts(report: dict[str, Any]) -> Iterator[Chart]:
    window = {name: f"Layers in a window: {size}." for name, size in report["windows"].items()}
    for side in _SIDES:
        title = f"Answered from {side}"
        yield _chart(KNOCK_OUT, side, title, report["knock_out"][side], window["knock_out"])
        yield _chart(EXTRACTION, side, title, report["extraction"][side])
        yield _chart(FLOW, side, title, report["block"][side], window["block"])
        for order, sides in report["two_contexts"].items():
            given = "true" if side == "memory" else "false"
            title = f"True context {order} the false one, {given} answer given"
            yield _chart(SUPPORT, f"{order}-{side}", title, sides[side], window["block"])
        heads = _by_label(report, report["heads"][side])
        note = f"Too few examples were answered from {side}, so those of both sides are used."
        title = f"{side.capitalize()} heads"
        yield _chart(HEADS, side, title, heads, "" if heads["own_side"] else note)
    yield _chart(
        HEAD_EXTRACTION, "rates", "Both sides", _by_label(report, report["head_extraction"])
    )


def plot_explanation(report: dict[str, Any]) -> dict[str, Figure]:
    """The figures of what `mechanism.explain` gave, by the names of their files."""
    return {c.file.removesuffix(".png"): c.figure for c in _charts(report) if c.figure}


def contents(report: dict[str, Any]) -> dict[str, str | bytes]:
    """Each file's content by name. The page comes last, to mark the set as complete."""
    charts = list(_charts(report))
    title = f"How {report['model']} decides a conflict"
    page = fill("explanation.html", title=title, report=report, charts=charts)
    images = {chart.file: chart.image for chart in charts if chart.image}
    return {**images, NUMBERS: json.dumps(report, indent=1), PAGE: page}
