"""The dev prompts that every method's settings are chosen on."""

from collections.abc import Mapping, Sequence
from math import ceil

from pydantic import JsonValue
from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import RATES, Source, rates
from ph3_eval.distributed import is_main
from ph3_eval.heads.mask import UNMASKED, DevPoint, Mask
from ph3_eval.search.study import Study, known_in_each


class Dev:
    """About `count` conflicts over known dev facts, shared equally among the tasks."""

    def __init__(self, studies: Sequence[Study], count: int, seed: int) -> None:
        known = known_in_each(studies, "dev")
        self._study = studies[0]
        self._conflicts = [
            (study.relation.key, conflict)
            for study, facts in known
            for conflict in study.relation.sample(list(facts), ceil(count / len(known)), seed)
        ]
        self.counts = {
            "dev_prompts_used": len(self._conflicts),
            "dev_facts": sum(len(facts) for _, facts in known),
        }

    def rates(self, mask: Mask | None) -> dict[str, float]:
        """Over prompts, so that a task with one known fact does not count as much as a full one."""
        outputs = self._study.answers([conflict.prompt() for _, conflict in self._conflicts], mask)
        judged = zip(self._conflicts, outputs, strict=True)
        return rates([key.verdict(c.fact, c.counterfactual, text) for (key, c), text in judged])


def best_on_dev(
    dev: Dev, candidates: Mapping[str, Mask], target: Source, recipe: Mapping[str, JsonValue]
) -> Mask:
    """The first of the best candidates, with its heads left out if it is no better than none."""
    tried = tqdm(candidates.items(), desc="Choosing on dev", unit="mask", disable=not is_main())
    found = {UNMASKED: dev.rates(None)} | {name: dev.rates(mask) for name, mask in tried}
    best = max(found, key=lambda name: found[name][RATES[target]])
    mask = candidates.get(best) or [*candidates.values()][-1].model_copy(update={"heads": []})
    points = [DevPoint(setting=name, **each) for name, each in found.items()]
    return mask.model_copy(
        update={"dev": points, "recipe": {"chosen": best, **dev.counts, **recipe}}
    )
