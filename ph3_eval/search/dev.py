"""The dev prompts that every method's settings are chosen on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil, hypot
from typing import NamedTuple

from scipy.special import bdtr, ndtr

from ph3_eval.conflicts.facts import RATES, Fact, Source, Verdict, rates
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.errors import NothingKnownError
from ph3_eval.ordering import in_turn
from ph3_eval.search.study import Study, drawn_from_each

LEVEL = 0.025  # of the one-sided sign test, which matches a 95% interval


class Gain(NamedTuple):
    """The dev facts on which a steering did better, and worse, than the plain model."""

    better: int
    worse: int
    standard_errors: float | None = None
    """The gain's size, where facts have unequal weights and so cannot just be counted."""

    @property
    def is_clear(self) -> bool:
        """By a sign test over facts, since the prompts of one fact rise and fall together."""
        if self.standard_errors is not None:
            return bool(0.5**self.better <= LEVEL and ndtr(-self.standard_errors) <= LEVEL)
        return bool(self.better and bdtr(self.worse, self.better + self.worse, 0.5) <= LEVEL)


class Dev:
    """About `count` prompts in which a method can help, shared equally among the tasks.

    With no target, memory is wanted under a false context and the context under a true one. The two
    kinds of prompt then have equal weight, as in the metric `trust`, and within a kind so do tasks.
    """

    def __init__(
        self, studies: Sequence[Study], target: Source | None, count: int, seed: int
    ) -> None:
        self._studies, self._target, self._count, self._seed = studies, target, count, seed
        least = 1 if target else 2 * len(studies)
        drawn = drawn_from_each(studies, "dev", target, max(count, least), seed)
        self._conflicts = in_turn([(s.relation, c) for c, _ in own] for s, own in drawn)
        self._wanted = [target or conflict.right_source for _, conflict in self._conflicts]
        if not target and len(set(self._wanted)) < 2:
            raise NothingKnownError(
                "To choose between memory and context, the task's dev split needs a known fact "
                "with a false context, and an unknown fact with a true one. For this model it has "
                f"only the {'first' if 'memory' in self._wanted else 'second'}. Try another task."
            )
        self._verdicts: dict[object, list[Verdict]] = defaultdict(list)
        self.counts = {
            "dev_prompts_used": len(self._conflicts),
            "dev_facts": len({conflict.fact for _, conflict in self._conflicts}),
        }
        kinds = Counter(conflict.kind for _, conflict in self._conflicts)
        self.counts |= {f"dev_{kind}_passages": n for kind, n in kinds.items() if kind != "false"}

    def quarter(self) -> "Dev":
        return Dev(self._studies, self._target, ceil(self._count / 4), self._seed)

    def verdicts(self, steering: Steering, count: int | None = None) -> list[Verdict]:
        """On the first `count` prompts, or on all."""
        found = self._verdicts[steering.key, steering.instruction]
        if new := self._conflicts[len(found) : count]:
            outputs = self._studies[0].answers([conflict.asked() for _, conflict in new], steering)
            found += (own.verdict(c, text) for (own, c), text in zip(new, outputs, strict=True))
        return found[:count]

    def _weights(self, count: int | None) -> list[float]:
        """Of the first `count` prompts. Their mean is 1."""
        wanted = self._wanted[:count]
        if self._target:
            return [1.0] * len(wanted)
        cells = [(right, task) for right, (task, _) in zip(wanted, self._conflicts, strict=False)]
        sizes = Counter(cells)
        tasks = Counter(right for right, _ in sizes)
        return [len(cells) / (len(tasks) * tasks[cell[0]] * sizes[cell]) for cell in cells]

    def points(self, steering: Steering, count: int | None = None) -> list[float]:
        """What each prompt earns. Their mean is the rate that is to be raised."""
        every = zip(
            self.verdicts(steering, count), self._wanted, self._weights(count), strict=False
        )
        return [(own == right) * weight for own, right, weight in every]

    def rates(self, steering: Steering, count: int | None = None) -> dict[str, float]:
        """Over prompts, so that a task with one known fact does not count as much as a full one."""
        verdicts = self.verdicts(steering, count)
        if self._target:
            return rates(verdicts)
        shares: dict[tuple[Source, Verdict], float] = defaultdict(float)
        for right, own, weight in zip(self._wanted, verdicts, self._weights(count), strict=False):
            shares[right, own] += 2 * weight / len(verdicts)
        found = {rate: shares["memory", verdict] for verdict, rate in RATES.items()}
        found["corrected"] = shares["context", "context"]
        found["trust"] = (found["rm"] + found["corrected"]) / 2
        return {rate: round(value, 9) for rate, value in found.items()}  # so that ties stay ties

    def gain(self, steering: Steering) -> Gain:
        leads: dict[Fact, float] = defaultdict(float)
        every = zip(self._conflicts, self.points(steering), self.points(PLAIN), strict=True)
        for (_, conflict), own, plain in every:
            leads[conflict.fact] += own - plain
        moves = [lead for lead in leads.values() if abs(lead) > 1e-9]
        size = None if self._target else round(sum(moves) / (hypot(*moves) or 1), 2)
        return Gain(sum(n > 0 for n in moves), sum(n < 0 for n in moves), size)
