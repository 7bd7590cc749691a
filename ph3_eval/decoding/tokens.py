"""Between text and tokens, in the same way in evaluation and in head scoring."""

from typing import Any


def encode_prompt(tokenizer: Any, text: str, add_special_tokens: bool = True) -> list[int]:
    """Encode as `HFLM.generate_until` does: a text that starts with BOS gets no second one."""
    has_bos = bool(tokenizer.bos_token) and text.startswith(tokenizer.bos_token)
    return list(tokenizer.encode(text, add_special_tokens=add_special_tokens and not has_bos))


def space_keeper(tokenizer: Any) -> list[int]:
    """Tokens after which a text decodes with its leading space, if the tokenizer needs any.

    SentencePiece's decoders drop that space, so `prompt + output` would be other tokens than the
    model wrote.
    """
    one, two = (tokenizer.encode(text, add_special_tokens=False) for text in ("a", "a a"))
    return [] if tokenizer.decode(two[len(one) :]).startswith(" ") else list(one)
