"""The dev prompts that every method's settings are chosen on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from scipy.special import bdtr

from ph3_eval.conflicts.facts import Fact, Source, Verdict, rates
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.ordering import in_turn
from ph3_eval.search.study import Study, drawn_from_each

LEVEL = 0.025  # of the one-sided sign test, which matches a 95% interval


class Gain(NamedTuple):
    """The dev facts on which a steering did better, and worse, than the plain model."""

    better: int
    worse: int

    @property
    def is_clear(self) -> bool:
        """By a sign test over facts, since the prompts of one fact rise and fall together."""
        return bool(self.better and bdtr(self.worse, self.better + self.worse, 0.5) <= LEVEL)


class Dev:
    """About `count` prompts in which a method can help, shared equally among the tasks."""

    def __init__(self, studies: Sequence[Study], target: Source, count: int, seed: int) -> None:
        self._studies, self._target, self._count, self._seed = studies, target, count, seed
        drawn = drawn_from_each(studies, "dev", target, count, seed)
        self._conflicts = in_turn([(s.relation, c) for c, _ in own] for s, own in drawn)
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

    def rates(self, steering: Steering, count: int | None = None) -> dict[str, float]:
        """Over prompts, so that a task with one known fact does not count as much as a full one."""
        return rates(self.verdicts(steering, count))

    def gain(self, steering: Steering) -> Gain:
        leads = Counter[Fact]()
        every = zip(self._conflicts, self.verdicts(steering), self.verdicts(PLAIN), strict=True)
        for (_, conflict), own, plain in every:
            leads[conflict.fact] += (own == self._target) - (plain == self._target)
        return Gain(sum(n > 0 for n in leads.values()), sum(n < 0 for n in leads.values()))
