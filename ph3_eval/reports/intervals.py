"""95% intervals over subjects, in percent unless a function says otherwise."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, hypot, inf, log, sqrt
from statistics import NormalDist, fmean, stdev

from scipy.special import stdtrit

_Z = NormalDist().inv_cdf(0.975)

Text = tuple[float, float]  # a passage's log-likelihood, and its number of words


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def _wilson(mean: float, trials: float) -> Estimate:
    weight = _Z**2 / trials
    centre = (mean + weight / 2) / (1 + weight)
    half = sqrt(weight * max(mean * (1 - mean), 0) + weight**2 / 4) / (1 + weight)
    return Estimate(100 * mean, 100 * max(centre - half, 0), 100 * min(centre + half, 1))


def _student(values: Sequence[float]) -> tuple[float, float, float]:
    count, mean = len(values), fmean(values)
    half = float(stdtrit(count - 1, 0.975)) * stdev(values) / sqrt(count) if count > 1 else inf
    return mean, mean - half, mean + half


def _exp(power: float) -> float:
    return exp(power) if power < 700 else inf


def rate(values: Sequence[float]) -> Estimate:
    """Wilson's interval with one trial for each subject, which stays open at 0 and at 100."""
    return _wilson(fmean(values), len(values))


def _by_subject(tasks: Sequence[Mapping[str, float]]) -> tuple[list[float], list[float]]:
    """Each subject's mean value, and its weight in the plain mean of the tasks."""
    shares: dict[str, float] = defaultdict(float)
    sums: dict[str, float] = defaultdict(float)
    for task in tasks:
        for subject, value in task.items():
            shares[subject] += (share := 1 / (len(tasks) * len(task)))
            sums[subject] += share * value
    return [sums[each] / shares[each] for each in shares], list(shares.values())


def mean_rate(tasks: Sequence[Mapping[str, float]]) -> Estimate:
    """The plain mean of tasks' rates. A subject is one trial, however many tasks it is in."""
    trials = 1 / sum(weight**2 for weight in _by_subject(tasks)[1])  # Kish's effective number
    return _wilson(fmean(fmean(task.values()) for task in tasks), trials)


def mean_of(parts: Sequence[Estimate]) -> Estimate:
    """The mean of estimates that share no subject. Their distances to each limit add in squares,
    as in Newcombe's interval, so one that is lopsided near 0 or 100 stays so."""
    mean = fmean(part.value for part in parts)
    below = hypot(*(part.value - part.low for part in parts)) / len(parts)
    above = hypot(*(part.high - part.value for part in parts)) / len(parts)
    return Estimate(mean, mean - below, mean + above)


def _bonett_price(changes: Sequence[float], weights: Sequence[float], most: float = 1) -> Estimate:
    """Their interval adds one subject who gains everything and one who loses it, so that it
    stays open when the real ones all move alike. Here those two weigh as much as the heaviest."""
    mean, padded = fmean(changes, weights), [*changes, most, -most]
    centre = fmean(padded, weights := [*weights, max(weights), max(weights)])
    # Not a pooled variance, since a small task's subjects weigh more and may also vary more.
    parts = (weight * (each - centre) for each, weight in zip(padded, weights, strict=True))
    half = _Z * hypot(*parts) / sum(weights)
    ends = mean, min(centre - half, mean), max(centre + half, mean)
    return Estimate(*(100 * max(-1, min(each, 1)) for each in ends))


def difference(values: Sequence[float], base: Sequence[float], most: float = 1) -> Estimate:
    """The mean of each subject's own difference, which can be as large as `most`."""
    changes = [value - other for value, other in zip(values, base, strict=True)]
    return _bonett_price(changes, [1] * len(changes), most)


def mean_difference(
    tasks: Sequence[Mapping[str, float]], base: Sequence[Mapping[str, float]]
) -> Estimate:
    """The plain mean of tasks' differences, with subjects counted as in `mean_rate`."""
    changes = [
        {subject: value - other[subject] for subject, value in own.items()}
        for own, other in zip(tasks, base, strict=True)
    ]
    return _bonett_price(*_by_subject(changes))


def perplexity(texts: Sequence[Text]) -> Estimate:
    """Word perplexity, not in percent, with the interval of a ratio of sums over passages."""
    words = fmean(count for _, count in texts)
    loss = -fmean(score for score, _ in texts) / words
    shares = [loss + (-score - loss * count) / words for score, count in texts]
    return Estimate(*map(_exp, _student(shares)))


def perplexity_change(texts: Sequence[Text], base: Sequence[Text]) -> Estimate:
    ratio = perplexity([(a - b, count) for (a, count), (b, _) in zip(texts, base, strict=True)])
    return Estimate(*(100 * (each - 1) for each in vars(ratio).values()))


def ratio_change(ratios: Sequence[float]) -> Estimate:
    """How far the geometric mean of `ratios` is above 1."""
    return Estimate(*(100 * (_exp(each) - 1) for each in _student(list(map(log, ratios)))))
