"""The dev prompts that every method's settings are chosen on."""

from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean

from pydantic import JsonValue
from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import RATES, Source
from ph3_eval.distributed import is_main
from ph3_eval.heads.mask import UNMASKED, DevPoint, Mask
from ph3_eval.search.study import Study, known_in_each


class Dev:
    """About `count` conflicts over known dev facts, shared equally among the tasks."""

    def __init__(self, studies: Sequence[Study], count: int, seed: int) -> None:
        known = known_in_each(studies, "dev")
        self._study = studies[0]
        self.tasks = [
            (study, facts, study.relation.sample(list(facts), ceil(count / len(known)), seed))
            for study, facts in known
        ]
        self.counts = {
            "dev_prompts_used": sum(len(conflicts) for *_, conflicts in self.tasks),
            "dev_facts": sum(len(facts) for _, facts in known),
        }

    def rates_by_task(self, mask: Mask | None) -> list[dict[str, float]]:
        prompts = [conflict.prompt() for *_, conflicts in self.tasks for conflict in conflicts]
        outputs, rates = iter(self._study.answers(prompts, mask)), []
        for study, _, conflicts in self.tasks:
            judge = study.relation.key.verdict
            verdicts = [judge(c.fact, c.counterfactual, next(outputs)) for c in conflicts]
            rates.append({rate: verdicts.count(v) / len(verdicts) for v, rate in RATES.items()})
        return rates

    def rates(self, mask: Mask | None) -> dict[str, float]:
        by_task = self.rates_by_task(mask)
        return {rate: fmean(rates[rate] for rates in by_task) for rate in RATES.values()}


def best_on_dev(
    dev: Dev, candidates: Mapping[str, Mask], target: Source, recipe: Mapping[str, JsonValue]
) -> Mask:
    """The first of the best candidates, with its heads left out if it is no better than none."""
    tried = tqdm(candidates.items(), desc="Choosing on dev", unit="mask", disable=not is_main())
    rates = {UNMASKED: dev.rates(None)} | {name: dev.rates(mask) for name, mask in tried}
    best = max(rates, key=lambda name: rates[name][RATES[target]])
    mask = candidates.get(best) or [*candidates.values()][-1].model_copy(update={"heads": []})
    points = [DevPoint(setting=name, **each) for name, each in rates.items()]
    return mask.model_copy(
        update={"dev": points, "recipe": {"chosen": best, **dev.counts, **recipe}}
    )
