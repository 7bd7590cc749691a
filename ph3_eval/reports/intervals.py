"""95% intervals over subjects, in percent."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean, stdev

from scipy.special import stdtrit

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def rate(values: Sequence[float]) -> Estimate:
    """Wilson's interval with one trial for each subject, which stays open at 0 and at 100."""
    mean, weight = fmean(values), _Z**2 / len(values)
    centre = (mean + weight / 2) / (1 + weight)
    half = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    return Estimate(100 * mean, 100 * max(centre - half, 0), 100 * min(centre + half, 1))


def difference(values: Sequence[float], base: Sequence[float]) -> Estimate:
    """Student's interval for the mean of each subject's own difference."""
    changes = [value - other for value, other in zip(values, base, strict=True)]
    count, mean = len(changes), fmean(changes)
    half = float(stdtrit(count - 1, 0.975)) * stdev(changes) / sqrt(count) if count > 1 else 2
    return Estimate(100 * mean, 100 * max(mean - half, -1), 100 * min(mean + half, 1))
