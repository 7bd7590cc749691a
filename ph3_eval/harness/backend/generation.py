"""Answering lm-eval's generation requests with the fast decoder, as `HFLM` would answer them."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from lm_eval.models.huggingface import HFLM
from lm_eval.models.utils import (
    handle_stop_sequences,
    normalize_gen_kwargs,
    postprocess_generated_text,
)
from torch import Tensor

from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.kernels import has_fast_attention
from ph3_eval.decoding.tokens import encode_prompt
from ph3_eval.harness.backend.request import UNSTEERED

# Settings that greedy decoding either ignores or heeds in the same way.
_HARMLESS = {
    *("temperature", "top_k", "top_p", "min_p", "typical_p", "eos_token_id", "bos_token_id"),
    *("pad_token_id", "use_cache", "cache_implementation", "transformers_version"),
    *("_from_model_config", "output_attentions", "output_hidden_states"),
}
_NEUTRAL = {
    "do_sample": False,
    "num_beams": 1,
    "repetition_penalty": 1,
    "no_repeat_ngram_size": 0,
    "min_length": 0,
}


NEVER_CUT = (
    "Cutting it would lose its context. Raise max_length, shorten the prompt, or use a model with "
    "a longer window."
)


def too_long(task: str, length: int, room: int, window: int) -> str:
    less = f", less {window - room} for the answer" * (room < window)
    return (
        f"A prompt of {task} has {length} tokens, and the model has room for {max(room, 0)} "
        f"(max_length {window}{less})."
    )


def runs_fast(lm: HFLM) -> bool:
    """Whether packed passes give what `HFLM`'s own would."""
    return lm.backend == "causal" and lm.mixed_precision_dtype is None and packable(lm.model)


@dataclass(frozen=True)
class Settings:
    """One request's generation settings, merged with the checkpoint's own."""

    stops: list[str]
    max_tokens: int
    end_tokens: set[int]
    is_greedy: bool
    """Whether the fast decoder covers these settings."""

    @classmethod
    def of(cls, lm: HFLM, gen_kwargs: dict[str, Any]) -> Self:
        asked = normalize_gen_kwargs(gen_kwargs, lm.max_gen_toks)
        asked.pop(UNSTEERED, None)
        end_text = lm.tok_decode(lm.eot_token_id, skip_special_tokens=False)
        stops = handle_stop_sequences(asked.pop("until"), end_text)
        max_tokens = asked.pop("max_gen_toks")
        own = lm.model.generation_config.to_diff_dict()
        own.pop("max_length", None)  # HFLM always gives its own
        merged = own | asked
        ends = merged.get("eos_token_id")
        is_greedy = (
            all(k in _HARMLESS or v is None or _NEUTRAL.get(k) == v for k, v in merged.items())
            and max_tokens > 0
        )
        return cls(stops, max_tokens, set(ends if isinstance(ends, list) else [ends]), is_greedy)


def encode(lm: HFLM, prompt: str) -> list[int]:
    """The tokens that `HFLM.generate_until` would feed, before any truncation."""
    return encode_prompt(lm.tokenizer, prompt, lm.add_bos_token is None or lm.add_bos_token)


def budget_for(lm: HFLM, batch_tokens: int | None) -> Budget:
    budget = Budget.for_device(device := lm.model.device)
    if device.type == "cuda" and runs_fast(lm):
        # By all of its memory, and not by what is free, so that a second run has the same batches.
        budget = Budget.filling(lm.model, torch.cuda.get_device_properties(device).total_memory)
    elif has_fast_attention(lm.model):
        # Half the bytes a token, and attention passes over the keys that a query cannot see.
        budget = Budget(2 * budget.cache_tokens, 1024, 2 * budget.rows)
    if batch_tokens:
        budget = Budget(batch_tokens, min(batch_tokens, budget.pass_tokens), budget.rows)
    # lm-eval passes 1 when no batch size is given, so only a larger number is a limit.
    if lm.batch_size not in (1, "auto"):
        budget = replace(budget, rows=lm.batch_size)
    return budget


def answer(
    lm: HFLM,
    runs: Sequence[Sequence[list[int]]],
    settings: Settings,
    budget: Budget,
    on_answer: Callable[[int, str], None],
    combine: Callable[..., Tensor] | None = None,
    ended: Callable[[str], bool] | None = None,
    packed: bool = True,
) -> None:
    """Decode the prompts in `runs[0]`. With `combine`, those in `runs[1]` are contrasted.

    `ended` is asked after each colon whether the text so far is all that will be read.
    """
    stops = [stop for stop in settings.stops if stop]
    # A token is at least a byte, so a stop string that has just ended lies within these.
    look_back = max((len(stop.encode()) for stop in stops), default=0) + 2

    def finished(tokens: list[int]) -> bool:
        if tokens[-1] in settings.end_tokens:
            return True
        tail = lm.tok_decode(tokens[-look_back:], skip_special_tokens=False)
        if any(stop in tail for stop in stops):
            return True
        return bool(ended and ":" in lm.tok_decode(tokens[-1:]) and ended(lm.tok_decode(tokens)))

    def report(index: int, tokens: list[int]) -> None:
        end, text = lm.think_end_token, lm.tok_decode(tokens)
        if isinstance(end, int):
            after = len(tokens) - tokens[::-1].index(end) if end in tokens else 0
            end, text = None, lm.tok_decode(tokens[after:]).lstrip()
        on_answer(index, postprocess_generated_text(text, stops, end))

    job = Job(runs, settings.max_tokens, finished, packed=packed)
    mixed = lm.mixed_precision_dtype
    with torch.autocast(lm.device.type, mixed) if mixed else nullcontext():
        generate(lm.model, replace(job, combine=combine) if combine else job, budget, report)
