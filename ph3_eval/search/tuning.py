"""Choosing a method's settings on dev. Every method goes through this one routine."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import RATES, Source
from ph3_eval.decoding.steering import Steering
from ph3_eval.distributed import is_main
from ph3_eval.search.dev import Dev
from ph3_eval.search.grid import Axis, Grid, Setting

FINALISTS = 3
MOST_WIDENINGS = 8  # of an axis, each time that it is searched

Trial = tuple[dict[str, Any], dict[str, float]]  # a setting by its axes' names, and its rates


def tune(dev: Dev, target: Source, grid: Grid, steer: Callable[..., Steering]) -> list[Trial]:
    """The settings that met all of dev, in the order in which they win a tie.

    A grid of several axes is first searched on a quarter of dev, for a few finalists.
    """
    bar = tqdm(desc="Choosing on dev", unit="setting", disable=not is_main())
    steerings: dict[Setting, Steering] = {}

    def named(setting: Setting) -> dict[str, Any]:
        return dict(zip(grid, setting, strict=True))

    def rate(on: Dev, setting: Setting) -> float:
        if setting not in steerings:
            steerings[setting] = steer(**named(setting))
            bar.update()
        return on.rates(steerings[setting])[RATES[target]]

    with bar:
        if len(grid) == 1:
            tried = sorted(ascend(lambda setting: rate(dev, setting), list(grid.values())))
        else:
            few = dev.quarter()
            rates = ascend(lambda setting: rate(few, setting), list(grid.values()))
            ranked = sorted(rates, key=lambda setting: -rates[setting])
            distinct: dict[object, Setting] = {}
            for setting in ranked:
                if key := steerings[setting].key:
                    distinct.setdefault(key, setting)
            tried = list(distinct.values())[:FINALISTS] or ranked[:1]
        return [(named(setting), dev.rates(steerings[setting])) for setting in tried]


def best(trials: list[Trial], target: Source) -> Trial:
    return max(trials, key=lambda trial: trial[1][RATES[target]])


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
