"""The dev prompts that every method's settings are chosen on."""

from collections.abc import Sequence
from math import ceil

from ph3_eval.conflicts.facts import rates
from ph3_eval.decoding.steering import Steering
from ph3_eval.search.study import Study, known_in_each


class Dev:
    """About `count` conflicts over known dev facts, shared equally among the tasks."""

    def __init__(self, studies: Sequence[Study], count: int, seed: int) -> None:
        known = known_in_each(studies, "dev")
        self._studies, self._count, self._seed = studies, count, seed
        self._conflicts = [
            (study.relation.key, conflict)
            for study, facts in known
            for conflict in study.relation.sample(list(facts), ceil(count / len(known)), seed)
        ]
        self._rates: dict[object, dict[str, float]] = {}
        self.counts = {
            "dev_prompts_used": len(self._conflicts),
            "dev_facts": len({conflict.fact for _, conflict in self._conflicts}),
        }

    def quarter(self) -> "Dev":
        return Dev(self._studies, ceil(self._count / 4), self._seed)

    def rates(self, steering: Steering) -> dict[str, float]:
        """Over prompts, so that a task with one known fact does not count as much as a full one."""
        key = steering.key, steering.instruction
        if key not in self._rates:
            outputs = self._studies[0].answers([c.asked() for _, c in self._conflicts], steering)
            judged = zip(self._conflicts, outputs, strict=True)
            verdicts = [k.verdict(c.fact, c.counterfactual, text) for (k, c), text in judged]
            self._rates[key] = rates(verdicts)
        return self._rates[key]
