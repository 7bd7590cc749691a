"""A ratio of sums, in percent, where each document adds 0 or 1 to the part and to the whole."""

from collections.abc import Sequence
from math import nan
from statistics import fmean
from typing import Literal

from pydantic import TypeAdapter

from ph3_eval.reports.intervals import Estimate, difference, rate

Counts = tuple[float, float]
PART_AND_WHOLE = TypeAdapter(tuple[Literal[0, 1], Literal[0, 1]])


def trials(counts: Sequence[Counts]) -> int:
    """The documents that add to the whole."""
    return int(sum(whole for _, whole in counts))


def share(counts: Sequence[Counts]) -> Estimate:
    return (
        rate([part for part, whole in counts if whole]) if trials(counts) else Estimate(nan, 0, 100)
    )


def _linearised(counts: Sequence[Counts]) -> list[float]:
    """Values whose mean is the ratio, and whose spread gives its error by the delta method."""
    parts, wholes = map(fmean, zip(*counts, strict=True))
    return [parts / wholes + (part - parts / wholes * whole) / wholes for part, whole in counts]


def share_change(counts: Sequence[Counts], base: Sequence[Counts]) -> Estimate:
    if not (fewest := min(trials(counts), trials(base))):
        return Estimate(nan, -100, 100)
    # The fewer documents count, the more each of them can move the ratio.
    return difference(_linearised(counts), _linearised(base), most=len(counts) / fewest)
