"""The dev prompts that every method's settings are chosen on."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from math import ceil

from ph3_eval.conflicts.facts import Verdict, rates
from ph3_eval.decoding.steering import Steering
from ph3_eval.search.study import Study, known_in_each


class Dev:
    """About `count` conflicts over known dev facts, shared equally among the tasks."""

    def __init__(self, studies: Sequence[Study], count: int, seed: int) -> None:
        known = known_in_each(studies, "dev")
        self._studies, self._count, self._seed = studies, count, seed
        by_task = (
            [
                (s.relation.key, c)
                for c in s.relation.sample(list(f), ceil(count / len(known)), seed)
            ]
            for s, f in known
        )
        # In turn from each task, so that the first few are a fair sample.
        self._conflicts = [each for row in zip_longest(*by_task) for each in row if each]
        self._verdicts: dict[object, list[Verdict]] = defaultdict(list)
        self.counts = {
            "dev_prompts_used": len(self._conflicts),
            "dev_facts": len({conflict.fact for _, conflict in self._conflicts}),
        }

    def quarter(self) -> "Dev":
        return Dev(self._studies, ceil(self._count / 4), self._seed)

    def verdicts(self, steering: Steering, count: int | None = None) -> list[Verdict]:
        """On the first `count` prompts, or on all."""
        found = self._verdicts[steering.key, steering.instruction]
        if new := self._conflicts[len(found) : count]:
            outputs = self._studies[0].answers([conflict.asked() for _, conflict in new], steering)
            judged = zip(new, outputs, strict=True)
            found += (key.verdict(c.fact, c.counterfactual, text) for (key, c), text in judged)
        return found[:count]

    def rates(self, steering: Steering, count: int | None = None) -> dict[str, float]:
        """Over prompts, so that a task with one known fact does not count as much as a full one."""
        return rates(self.verdicts(steering, count))
