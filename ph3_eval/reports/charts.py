"""What a figure shows, apart from how it is drawn: `figures` uses Matplotlib, and `svg` text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ph3_eval.heads.mask import Mask
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.mask_summary import dev_rates, doubt
from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.runs import BASE
from ph3_eval.reports.tables import Table, place

# Okabe and Ito's colours, and a red-blue scale: both are safe for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
COLOUR_MAP = "RdBu_r"
MARKERS = "osD^vPX<>"  # not as many as the colours, so that each pair is distinct
_STYLES = len(COLOURS) * len(MARKERS)
_MOST_TICKS = 10


class Axis(NamedTuple):
    label: str
    limits: tuple[float, float]
    names: Sequence[tuple[float, str]] = ()
    """Ticks, by place, that replace the numbers."""


class Point(NamedTuple):
    label: str
    x: Estimate
    y: Estimate


class Curve(NamedTuple):
    label: str
    x: Sequence[float]
    y: Sequence[float]
    intervals: Sequence[Estimate] = ()


class Guide(NamedTuple):
    """A straight line behind the data. One with a label is dotted, and is in the legend."""

    x: tuple[float, float]
    y: tuple[float, float]
    label: str = ""


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    guide: Guide
    points: Sequence[Point] = ()
    curves: Sequence[Curve] = ()

    @property
    def points_from_behind(self) -> list[Point]:
        """Base comes last, since a method that changes nothing would hide it."""
        return sorted(self.points, key=lambda point: point.label == BASE)


@dataclass(frozen=True)
class HeatMap:
    """A value for each head, by layer."""

    title: str
    values: Sequence[Sequence[float]]
    scale: str
    crossed: Sequence[tuple[int, int]]
    """As head and layer."""


@dataclass(frozen=True)
class Chart:
    title: str
    panels: Sequence[Plot | HeatMap]
    columns: int
    source: str = ""
    """The tables that it belongs to, unless each panel names its own."""
    methods: Sequence[str] = ()
    """Those of the whole leaderboard, so that each has one colour in all of its figures."""

    @property
    def styles(self) -> dict[str, int]:
        """A number for each label, which is the same in every panel."""
        plots = (panel for panel in self.panels if isinstance(panel, Plot))
        labels = [
            label
            for plot in plots
            for label in [p.label for p in plot.points] + [c.label for c in plot.curves]
        ]
        own = {method: index for index, method in enumerate(self.methods)}
        styles: dict[str, int] = {}
        for label in dict.fromkeys(labels):
            first = own.get(family(label), _STYLES)
            # A method's further points take its colour, for as long as it has markers left.
            choices = chain(range(first, _STYLES, len(COLOURS)), count())
            taken = {*styles.values(), *({*own.values()} - {first})}
            styles[label] = next(index for index in choices if index not in taken)
        return styles


def family(label: str) -> str:
    """A method's name without its settings or its target."""
    return " + ".join(part.partition(" (")[0] for part in label.partition(" → ")[0].split(" + "))


def families(tables: Sequence[Table]) -> list[str]:
    """The commonest first, since there are more methods than colours."""
    rows = sorted((row for table in tables for row in table.rows), key=lambda row: place(row.run))
    return [name for name, _ in Counter(family(row.run.method) for row in rows).most_common()]


def style(index: int) -> tuple[str, str]:
    """A colour and a marker."""
    return COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]


def rates_plot(title: str, x: str, y: str, points: Sequence[Point]) -> Plot:
    """One rate against another, with the line on which they add up to 100."""
    across, up = (Axis(f"{name} (%)", (-4, 104)) for name in (x, y))
    return Plot(title, across, up, Guide((0, 100), (100, 0)), points)


def colour_limit(values: ArrayLike) -> float:
    """The end of a colour scale that is centred on zero."""
    return float(np.abs(values).max()) or 1.0


def around(values: Sequence[float]) -> tuple[float, float]:
    """Limits that hold these values, with a margin. An unbounded interval runs off the edge."""
    finite = [value for value in values if abs(value) < 1e300] or [0]
    margin = (max(finite) - min(finite)) / 20 or max(abs(finite[0]) / 20, 1)
    return min(finite) - margin, max(finite) + margin


def mask_chart(mask: Mask, title: str, source: str = "") -> Chart:
    curves = _dev_curves(mask)
    panels: list[Plot | HeatMap] = [_heads(mask), curves] if mask.scores else [curves]
    return Chart(title, panels, len(panels), source)


def _heads(mask: Mask) -> HeatMap:
    scores = mask.scores or [[0]]
    if mask.k is None and not mask.dual_run:
        return HeatMap("", scores, "Scale at full strength, less 1", [])
    title = f"Head scores; {len(mask.heads)} {'used' if mask.dual_run else 'pruned'} (×)"
    crossed = [(head.head, head.layer) for head in mask.heads]
    return HeatMap(title, scores, f"Score towards {mask.target}", crossed)


def _dev_curves(mask: Mask) -> Plot:
    dev, recipe = mask.dev or [], mask.recipe or {}
    names = [point.setting or "" for point in dev]
    places = [i if point.k is None else point.k for i, point in enumerate(dev)]
    if recipe.get("chosen") in names:
        used: float = names.index(str(recipe["chosen"]))
        label = names[-1].partition("=")[0]
        if all(name.startswith(f"{label}=") and "," not in name for name in names[1:]):
            names = [name.removeprefix(f"{label}=").replace(" ", "\n") for name in names]
        else:
            label = ""
        ticks = list(zip(places, names, strict=True))
        x = Axis(label, around([*places, used]), ticks[:: ceil(len(ticks) / _MOST_TICKS)])
    else:
        used = mask.k or 0
        x = Axis("k, % of heads pruned", around([*places, used]))
    y = Axis("% of answers", (-3, 103))
    chooses = any(point.trust is not None for point in dev)
    curves = [
        Curve(METRICS[rate].heading, places, [100 * (getattr(point, rate) or 0) for point in dev])
        for rate in dev_rates(chooses)
    ]
    title = f"On {recipe.get('dev_prompts_used', '?')} dev prompts"
    if isinstance(stopped := recipe.get("dev_stopped_at"), list):
        dropped = [each for each in stopped if isinstance(each, int) and each]
        title += f";\n{len(dropped)} far behind, on {min(dropped, default=0)} or more"
    for kind, rate in (("true", "RC"), ("irrelevant", "RM")):
        if not chooses and (count := recipe.get(f"dev_{kind}_passages")):
            title += f";\n{rate} is right in {count}, whose passage is {kind}"
    title += ";\nthe gain cannot be told from noise" * bool(doubt(mask))
    return Plot(title, x, y, Guide((used, used), y.limits, "in use"), curves=curves)
