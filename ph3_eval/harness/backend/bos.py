"""Seeing that a prompt begins with one BOS token, which lm-eval's backends do not all ensure."""

from collections.abc import Callable
from typing import Any

from lm_eval.models.huggingface import HFLM

from ph3_eval.errors import PH3Error

Sent = Callable[[str], list[int]]  # the tokens that a backend gives the model for a prompt
_GEMMAS = "<bos>"


def _token(backend: Any) -> str | None:
    tokenizer = backend.tokenizer
    is_usual = all(hasattr(tokenizer, name) for name in ("bos_token", "bos_token_id", "encode"))
    return tokenizer.bos_token if is_usual else None


def check_plain_text(task: str, backend: Any, sent: Sent) -> None:
    """SGLang and servers leave out the BOS that a tokenizer would add, and some of Gemma's
    tokenizers add none, though its answers collapse without it."""
    # Other backends hold False by default, so on them it is not the user's choice.
    if not (bos := _token(backend)) or (
        isinstance(backend, HFLM) and backend.add_bos_token is False
    ):
        return
    first = [backend.tokenizer.bos_token_id]
    is_remote = getattr(backend, "tokenizer_backend", None) == "remote"  # it never adds one
    is_needed = is_remote or bos == _GEMMAS or backend.tokenizer.encode(".")[:1] == first
    if is_needed and sent(".")[:1] != first:
        raise PH3Error(
            f"{task} would give the model plain text without its {bos}. Add add_bos_token=True to "
            f"the model's arguments{', with tokenizer_backend=huggingface' * is_remote}. If it is "
            "there already, give a tokenizer that was itself loaded or saved with it. To run with "
            "no BOS, add add_bos_token=False."
        )


def doubled(prompt: str, backend: Any, sent: Sent) -> str:
    """The BOS that a templated prompt begins with, if the backend would add another."""
    bos = _token(backend)
    return bos if bos and sent(prompt)[:2] == [backend.tokenizer.bos_token_id] * 2 else ""
