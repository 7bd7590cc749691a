"""Timing a steering against the plain model, on the same prompts and the same number of tokens."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.harness.backend.answering import Answering


def time_tokens(
    answering: Answering, prompts: Sequence[Prompt], steering: Steering
) -> dict[str, float]:
    """The metrics of `ph3_token_time`."""
    unending = replace(answering.settings, stops=[], end_tokens=set())
    answering = replace(answering, settings=unending, memory=None)

    def seconds(each: Steering) -> float:
        start = perf_counter()
        answering.generate(prompts, each)
        return perf_counter() - start

    # The first run of a shape prepares its kernels, so each side counts its quicker run.
    plain, steered, steered_again, plain_again = map(seconds, (PLAIN, steering, steering, PLAIN))
    best, tokens = min(steered, steered_again), len(prompts) * unending.max_tokens
    return {"time_ratio": best / min(plain, plain_again), "ms_per_token": 1000 * best / tokens}
