"""A prompt's tokens, the same in evaluation and in head scoring."""

from typing import Any


def encode_prompt(tokenizer: Any, text: str, add_special_tokens: bool = True) -> list[int]:
    """Encode as `HFLM.generate_until` does: a text that starts with BOS gets no second one."""
    has_bos = bool(tokenizer.bos_token) and text.startswith(tokenizer.bos_token)
    return list(tokenizer.encode(text, add_special_tokens=add_special_tokens and not has_bos))
