"""The metrics that a leaderboard shows, and how each is summed up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, FiniteFloat, PositiveFloat, TypeAdapter

from ph3_eval.reports import intervals, ratios
from ph3_eval.reports.intervals import Estimate

_SHARE = TypeAdapter[Any](Annotated[float, Field(ge=0, le=1)])


@dataclass(frozen=True)
class Metric:
    heading: str
    change_heading: str | None
    """None if no difference from Base is shown."""
    estimate: Callable[[Sequence[Any]], Estimate] = intervals.rate
    change: Callable[[Sequence[Any], Sequence[Any]], Estimate] | None = intervals.difference
    score: TypeAdapter[Any] = _SHARE
    """What one document's score must be."""
    parts: tuple[str, ...] = ()
    """If it is the mean of other metrics, which rest on different facts, and no document has it."""
    trials: Callable[[Sequence[Any]], int] | None = None
    """How many documents count, if that differs from one run to another."""


METRICS = {
    "trust": Metric("Trust", "Δ Trust", parts=("rm", "corrected")),
    "rm": Metric("RM", "Δ RM"),
    "rc": Metric("RC", "Δ RC"),
    "ro": Metric("RO", None),
    "corrected": Metric("Corrected", "Δ Corrected"),
    "kept": Metric("Kept", "Δ Kept"),
    "undistracted": Metric("Undistracted", "Δ Undistracted"),
    "misled": Metric("Misled", "Δ Misled"),
    "recall": Metric("Recall", "Δ Recall"),
    "po": Metric("Po", "Δ Po"),
    "pc": Metric("Pc", "Δ Pc"),
    "mr": Metric(
        "MR", "Δ MR", ratios.share, ratios.share_change, ratios.PART_AND_WHOLE, trials=ratios.trials
    ),
    "acc": Metric("Accuracy", "Δ Accuracy"),
    "word_perplexity": Metric(
        "Perplexity",
        "Δ Perplexity (%)",
        intervals.perplexity,
        intervals.perplexity_change,
        TypeAdapter(tuple[FiniteFloat, PositiveFloat]),
    ),
    # Each run times the plain model beside itself, so this is a change already.
    "time_ratio": Metric(
        "Δ Time (%)", None, intervals.ratio_change, None, TypeAdapter(PositiveFloat)
    ),
}


def shown(listed: Sequence[str]) -> tuple[str, ...]:
    """Of a task's metrics, those that get a column. Beside `rc`, `acc` only repeats it."""
    names = (m for m in listed if m in METRICS and not (m == "acc" and "rc" in listed))
    return tuple(sorted(names, key=lambda name: not METRICS[name].parts))


def is_of_records(listed: Sequence[str]) -> bool:
    """Whether a task scores unknown facts too, each on the metrics for which it has a case."""
    return "corrected" in listed
