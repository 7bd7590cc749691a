"""Pairs of prompts that heads are scored on."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ph3_eval.decoding.packing import common_prefix
from ph3_eval.decoding.tokens import encode_prompt
from ph3_eval.errors import PH3Error
from ph3_eval.heads.layout import Model, refuse

Encode = Callable[[str], list[int]]


@dataclass(frozen=True)
class PatchPair:
    clean: str
    corrupted: str
    answer: str
    """As it follows the prompt, so usually with a leading space."""
    rival: str


@dataclass(frozen=True)
class EncodedPair:
    clean: list[int]
    corrupted: list[int]
    answer: int
    rival: int


def deciding_place(answer: Sequence[int], rival: Sequence[int], tokenizer: Any) -> int:
    """Which of their tokens tells two answers apart. It is the first, but for numbers, which often
    share a bare space and some digits. For them it is the first that differs."""
    first = tokenizer.decode(list(answer[:1])).strip()
    is_number = not first or first.isdigit()
    return min(common_prefix(answer, rival), len(answer) - 1, len(rival) - 1) * is_number


def encode_pair(pair: PatchPair, tokenizer: Any, encode: Encode | None = None) -> EncodedPair:
    encode = encode or partial(encode_prompt, tokenizer)
    clean, corrupted = encode(pair.clean), encode(pair.corrupted)

    def tokens(text: str) -> list[int]:
        # In place: on its own, SentencePiece can make " Paris" a bare space and a word.
        joined = encode(pair.clean + text)
        if joined[: len(clean)] == clean and len(joined) > len(clean):
            return joined[len(clean) :]
        return list(tokenizer.encode(text, add_special_tokens=False))

    if not (clean and corrupted and pair.answer.strip() and pair.rival.strip()):
        raise PH3Error(f"A prompt or an answer is empty in {pair}.")
    bos = tokenizer.bos_token
    if bos and pair.corrupted.startswith(bos) and not pair.clean.startswith(bos):
        corrupted = encode("") + corrupted  # OPT's placeholder is its BOS, and must not pass for it
    answer, rival = tokens(pair.answer), tokens(pair.rival)
    shared = answer[: (at := deciding_place(answer, rival, tokenizer))]
    return EncodedPair(clean + shared, corrupted + shared, answer[at], rival[at])


def check_adapters(model: Model) -> None:
    if any(adapter.is_prompt_learning for adapter in getattr(model, "peft_config", {}).values()):
        raise refuse(model, "its adapter adds virtual tokens, which head scoring cannot follow")


def check_pairs(model: Model, pairs: Sequence[EncodedPair]) -> None:
    if not pairs:
        raise PH3Error("There are no pairs to score heads on.")
    check_adapters(model)
    limit = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    longest = max(max(len(pair.clean), len(pair.corrupted)) for pair in pairs)
    if limit and longest > limit:
        raise PH3Error(f"A prompt has {longest} tokens, and the model takes at most {limit}.")
    alike = sum(pair.answer == pair.rival for pair in pairs)
    message = f"In {alike} of {len(pairs)} pairs, answer and rival begin with the same token"
    if alike == len(pairs):
        raise PH3Error(f"{message}, so no head can be scored. Choose other answers.")
    if alike:
        warnings.warn(f"{message}; those pairs count as 0.", stacklevel=3)


def check_finite(values: Tensor) -> Tensor:
    if not torch.isfinite(values).all():
        raise PH3Error(
            "Head scores are not finite, as happens when float16 overflows. "
            "Load the model in bfloat16 or float32."
        )
    return values
