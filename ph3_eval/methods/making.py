"""Making a mask by any method, and tuning a method that has none."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from ph3_eval.conflicts.facts import goal
from ph3_eval.decoding.prepacking import changing_weights
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.heads.identity import identify
from ph3_eval.heads.mask import UNMASKED, DevPoint, Mask
from ph3_eval.methods.base import DEV_PROMPTS, MaskMethod, Search
from ph3_eval.methods.choice import Choice
from ph3_eval.methods.selection import Selector
from ph3_eval.search.dev import Dev, Gain
from ph3_eval.search.grid import Grid, setting_name
from ph3_eval.search.pairs import check_adapters
from ph3_eval.search.study import Study
from ph3_eval.search.tuning import Trial, best, tune


def make_mask(method: MaskMethod, search: Search, dev_prompts: int = DEV_PROMPTS) -> Mask:
    """The candidate that is best on dev. It is emptied if the plain model is as good."""
    model, target = search.model, search.goal
    check_adapters(model)
    identity = identify(model)
    search.studies[0].check_answers_at_once()
    dev = Dev(search.studies, target, dev_prompts, search.seed)
    with nullcontext() if method.is_built_in else changing_weights():
        candidates = method.candidates(search)

    def steer(**setting: Any) -> Steering:
        return method.steering_of(model, candidates.make(**setting))

    plain, trials = dev.rates(PLAIN), tune(dev, target, candidates.grid, steer)
    setting, rates, _ = best(trials, target)
    mask: Mask = candidates.make(**setting)
    helps = candidates.is_forced or rates[goal(target)] > plain[goal(target)]
    places: list[dict[str, Any]]
    if mask.k is None:
        places = [{"setting": UNMASKED}, *({"setting": setting_name(**s)} for s, *_ in trials)]
        chosen = {"chosen": setting_name(**setting) if helps else UNMASKED}
    else:
        places, chosen = [{"k": 0}, *({"k": candidates.make(**s).k} for s, *_ in trials)], {}
    curve = zip(places, [plain, *(trial.rates for trial in trials)], strict=True)
    recipe = {
        **{"target": target, "method": method.name, "task": search.task, "seed": search.seed},
        **{"dev_prompts": dev_prompts, **search.options.model_dump(mode="json")},
        **{**chosen, **dev.counts, **candidates.recipe},
    }
    gain = dev.gain(steer(**setting) if helps else PLAIN)
    recipe["dev_gain"] = {k: v for k, v in gain._asdict().items() if v is not None} | {
        "is_clear": gain.is_clear
    }
    if any(stopped := [None, *(trial.stopped_at for trial in trials)]):
        recipe["dev_stopped_at"] = stopped
    if not method.is_built_in:
        recipe |= {"method_version": method.version, "needs_method": method.has_own_hooks}
    about = {"method": method.name, "target": target, "model": identity, "recipe": recipe}
    kept = DevPoint.model_fields.keys()
    points = [DevPoint.model_validate(at | {k: r[k] for k in kept & r.keys()}) for at, r in curve]
    return (mask if helps else mask.emptied()).model_copy(update=about | {"dev": points})


def open_grid(choice: Choice) -> Grid:
    """The axes whose options the user has not fixed."""
    fixed = choice.options.model_fields_set
    return {name: axis for name, axis in choice.method.grid.items() if name not in fixed}


def tune_options(
    choice: Choice, selector: Selector, studies: Sequence[Study]
) -> tuple[list[Trial], Gain]:
    """The settings of a method's grid that were tried on the dev prompts that masks meet, and
    what the best of them gained."""

    def steer(**setting: Any) -> Steering:
        return selector.select(choice.with_options(setting)).steering

    dev = Dev(studies, choice.target, DEV_PROMPTS, seed=0)
    trials = tune(dev, choice.target, open_grid(choice), steer)
    return trials, dev.gain(steer(**best(trials, choice.target).setting))
