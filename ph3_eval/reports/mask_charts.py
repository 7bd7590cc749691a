"""The leaderboard's figures of masks: each mask once, and a curve over its strengths."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from ph3_eval.conflicts.facts import RATES
from ph3_eval.heads.mask import Mask
from ph3_eval.reports.charts import Axis, Chart, Curve, Guide, Plot, around, mask_chart
from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.tables import Row, Table, numbers

_CURVES = ("trust", "rm", "rc", "corrected")
_STRENGTH = re.compile(r" \(strength=[^,)]+\)|, strength=[^,)]+|(?<=\()strength=[^,)]+, ")

Use = tuple[Table, Row, Mask]


def _by_mask(tables: Sequence[Table]) -> list[list[Use]]:
    """The rows of each mask as it was made, whatever strength or k it was then run at."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for table in tables:
        for row in table.rows:
            if mask := row.run.mask:
                recipe = {k: v for k, v in (mask.recipe or {}).items() if k != "strength"}
                made = mask.method, mask.target, mask.scores, mask.dev, sorted(recipe.items())
                uses[repr(made)].append((table, row, mask))
    return list(uses.values())


def _plainness(use: Use) -> tuple[float, ...]:
    """Greatest for the mask alone, at full strength and at the k that was best on dev."""
    _, row, mask = use
    rate = RATES[mask.target or "other"]
    on_dev = max((getattr(p, rate) for p in mask.dev or () if p.k == mask.k), default=-1)
    return row.run.strength, on_dev, -len(row.run.labels)


def masks(tables: Sequence[Table]) -> Iterator[Chart]:
    for uses in _by_mask(tables):
        _, row, mask = max(uses, key=_plainness)
        if mask.dev:
            yield mask_chart(mask, row.name, f"Used in {numbers(table for table, _, _ in uses)}")


def _at_full_strength(mask: Mask, strength: float) -> object:
    """Tells apart masks that were written by hand, and so record nothing of their making."""
    return tuple((h.layer, h.head, round((h.scale - 1) / strength, 6)) for h in mask.heads)


def _series(uses: list[Use]) -> Iterator[tuple[str, list[Use]]]:
    """Rows that differ in strength alone, with their name less the strength."""
    by_name: dict[str, list[Use]] = defaultdict(list)
    for table, row, mask in uses:
        name = _STRENGTH.sub("", row.run.method, count=1)
        by_name[name + f" → {row.run.target}" * bool(row.run.target)].append((table, row, mask))
    for name, named in by_name.items():
        by_heads: dict[object, list[Use]] = defaultdict(list)
        for table, row, mask in named:
            if row.run.strength:
                by_heads[_at_full_strength(mask, row.run.strength)].append((table, row, mask))
        off = [use for use in named if not use[1].run.strength]
        yield from ((name, alike + off) for alike in by_heads.values())


def _over_strength(table: Table, rows: Sequence[Row]) -> Plot | None:
    by_strength = {row.run.strength: row for row in reversed(rows) if row.rates}  # the newest
    if len(by_strength) < 2:
        return None
    if (base := table.base) and base.rates and len(rows[0].run.labels) == 1:
        by_strength.setdefault(0, base)
    metrics = [name for name in table.metrics if name in _CURVES] or list(table.metrics)
    strengths, curves = sorted(by_strength), []
    for name in metrics:
        rates = [by_strength[strength].rates[name] for strength in strengths]
        curves.append(Curve(METRICS[name].heading, strengths, [r.value for r in rates], rates))
    ends = [end for curve in curves for rate in curve.intervals for end in vars(rate).values()]
    y = Axis("% of answers" if curves[1:] else curves[0].label, around(ends))
    title, x = f"{numbers([table])}: {table.task}", Axis("Strength", (-0.05, 1.05))
    return Plot(title, x, y, Guide((0, 0), y.limits), curves=curves)


def strengths(tables: Sequence[Table]) -> Iterator[Chart]:
    if all(row.run.strength == 1 for table in tables for row in table.rows):
        return
    for name, uses in chain.from_iterable(map(_series, _by_mask(tables))):
        every = (_over_strength(t, [row for own, row, _ in uses if own is t]) for t in tables)
        if plots := list(filter(None, every)):
            yield Chart(f"{name}, by strength", plots, min(len(plots), 3))
