"""Choosing a method's settings on dev. Every method goes through this one routine."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from math import hypot
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import Source, goal
from ph3_eval.decoding.steering import Steering
from ph3_eval.distributed import is_main
from ph3_eval.search.dev import Dev
from ph3_eval.search.grid import Axis, Grid, Setting

FINALISTS = 3
MOST_WIDENINGS = 8  # of an axis, each time that it is searched

STAGES = (32, 96)  # the prompts after which a setting that is clearly behind is dropped
CLEARLY = 3  # standard errors of the paired difference


class Trial(NamedTuple):
    setting: dict[str, Any]
    """By its axes' names."""
    rates: dict[str, float]
    stopped_at: int | None = None
    """The prompts that the rates rest on, if it was dropped before the end."""


def tune(
    dev: Dev, target: Source | None, grid: Grid, steer: Callable[..., Steering]
) -> list[Trial]:
    """The settings that met dev, in the order in which they win a tie.

    A grid of several axes is first searched on a quarter of dev, for a few finalists.
    """
    bar = tqdm(desc="Choosing on dev", unit=" settings", delay=1, disable=not is_main())
    axes, trials = list(grid.values()), {}

    @cache
    def steering(setting: Setting) -> Steering:
        bar.update()
        return steer(**dict(zip(grid, setting, strict=True)))

    def race(setting: Setting, rivals: Iterable[Setting]) -> float:
        count = _stopped_at(dev, steering(setting), map(steering, rivals))
        rates = dev.rates(steering(setting), count)
        trials[setting] = Trial(dict(zip(grid, setting, strict=True)), rates, count)
        return -1 if count else rates[goal(target)]

    with bar:
        if len(axes) == 1:
            first = [(value,) for value in axes[0].values]
            ascend(lambda setting: race(setting, [*first, *trials]), axes)
            return [trials[setting] for setting in sorted(trials)]
        few = dev.quarter()
        rates = ascend(lambda setting: few.rates(steering(setting))[goal(target)], axes)
        ranked = sorted(rates, key=lambda setting: -rates[setting])
        distinct: dict[object, Setting] = {}
        for setting in ranked:
            if key := steering(setting).key:
                distinct.setdefault(key, setting)
        finalists = list(distinct.values())[:FINALISTS] or ranked[:1]
        for setting in finalists:
            race(setting, finalists)
        return list(trials.values())


def _stopped_at(dev: Dev, own: Steering, rivals: Iterable[Steering]) -> int | None:
    """The stage at which `own` is clearly behind the rival that leads at the first, if any."""
    leader = max(rivals, key=lambda rival: sum(dev.points(rival, STAGES[0])))
    for count in (count for count in STAGES if count < dev.counts["dev_prompts_used"]):
        pairs = zip(dev.points(leader, count), dev.points(own, count), strict=True)
        leads = [theirs - ours for theirs, ours in pairs]
        if sum(leads) > CLEARLY * hypot(*leads):
            return count
    return None


def best(trials: list[Trial], target: Source | None) -> Trial:
    return max(trials, key=lambda trial: (not trial.stopped_at, trial.rates[goal(target)]))


def ascend(rate: Callable[[Setting], float], axes: list[Axis]) -> dict[Setting, float]:
    """The rate of each setting that is tried in searching one axis at a time, until none gains."""
    rates: dict[Setting, float] = {}
    leader: Setting = tuple(a.values[0] if a.start is None else a.start for a in axes)

    def along(index: int, value: Any) -> float:
        setting = (*leader[:index], value, *leader[index + 1 :])
        if setting not in rates:
            rates[setting] = rate(setting)
        return rates[setting]

    rates[leader] = rate(leader)
    while True:
        start = leader
        for index in range(len(axes)):
            axes[index] = _widened(axes[index], lambda value, i=index: along(i, value))  # type: ignore[misc]
            leader = max(rates, key=rates.__getitem__)
        if leader == start:
            return rates


def _widened(axis: Axis, rate: Callable[[Any], float]) -> Axis:
    """The axis, with values added for as long as one at its edge beats all the others."""
    for _ in range(MOST_WIDENINGS):
        rates = list(map(rate, axis.values))
        place = rates.index(max(rates))
        is_edge = place in (0, len(rates) - 1) and rates.count(max(rates)) == 1
        if not is_edge or (value := axis.beyond(upwards=place > 0)) is None:
            break
        rate(value)
        axis = replace(axis, values=sorted([*axis.values, value]))
    return axis
