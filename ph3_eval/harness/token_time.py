"""Timing a steering against the plain model, on the same prompts and the same number of tokens."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

from lm_eval.models.huggingface import HFLM

from ph3_eval.decoding.budget import Budget
from ph3_eval.harness import generation
from ph3_eval.harness.steering import Steering


def time_tokens(
    lm: HFLM,
    steering: Steering,
    runs: Sequence[Sequence[list[int]]],
    settings: generation.Settings,
    budget: Budget,
) -> dict[str, float]:
    """The metrics of `ph3_token_time`. `runs` are as `generation.answer` takes them."""
    unending = replace(settings, stops=[], end_tokens=set())

    def seconds(each: Steering) -> float:
        start = perf_counter()
        with each.hooks():
            own = runs if each.contrast else runs[:1]
            generation.answer(lm, own, unending, budget, lambda *_: None, each.contrast)
        return perf_counter() - start

    # The first run of a shape prepares its kernels, so each side counts its quicker run.
    plain, steered, steered_again, plain_again = map(
        seconds, (Steering(), steering, steering, Steering())
    )
    best, tokens = min(steered, steered_again), len(runs[0]) * settings.max_tokens
    return {"time_ratio": best / min(plain, plain_again), "ms_per_token": 1000 * best / tokens}
