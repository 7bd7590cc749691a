"""One prompt at a time with the model's own cache, for whatever cannot be packed."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers import Cache

from ph3_eval.decoding.packing import Tokens
from ph3_eval.heads.layout import Model
from ph3_eval.heads.positions import from_prompt_end, prompt_tail

_CACHE_KEYWORDS = ("cache", "past_key_values", "cache_params")


class Alone:
    """Stands in for a `Batch` of one row. With no usable cache, each step reads the whole text."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._takes = signature(model.get_decoder().forward).parameters
        adapters = getattr(model, "peft_config", {}).values()
        # Such an adapter would add its virtual tokens, or look for its own, at every step.
        reads_prompt = any(
            a.is_prompt_learning or getattr(a, "alora_invocation_tokens", None) for a in adapters
        )
        keywords = (name for name in _CACHE_KEYWORDS if name in self._takes)
        self._keyword = None if reads_prompt else next(keywords, None)
        rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
        is_long = rope.get("rope_type") == "longrope"
        # Past this length every token is rotated in another way, so the cache is of no use.
        self._stale_after = rope.get("original_max_position_embeddings") if is_long else None

    def resize(self, rows: int, longest: int, widest: int) -> None:
        """The model's own cache grows by itself."""

    foresee = resize

    def admit(self, prompts: Sequence[Tokens]) -> Tensor:
        (prompt,) = prompts
        self._tokens, self._prompt_length = list(prompt), len(prompt)
        return self._read_all()

    def keep(self, rows: list[int]) -> None:
        if not rows:
            self._cache = None

    def step(self, tokens: list[int]) -> Tensor:
        place = len(self._tokens)
        self._tokens += tokens
        if self._cache is None or self._keyword is None or place == self._stale_after:
            return self._read_all()
        return self._run(tokens, {self._keyword: self._cache})

    def _read_all(self) -> Tensor:
        tail, written = prompt_tail(), len(self._tokens) - self._prompt_length
        with from_prompt_end(tail and tail + written):
            return self._run(self._tokens, {})

    def _run(self, tokens: list[int], more: dict[str, Any]) -> Tensor:
        ids = torch.tensor([tokens], device=self._model.device)
        if self._keyword and "position_ids" in self._takes:
            places = torch.arange(len(self._tokens), device=ids.device)
            more["position_ids"] = places[None, -len(tokens) :]
        if "logits_to_keep" in signature(self._model.forward).parameters:
            more["logits_to_keep"] = 1
        output = self._model(input_ids=ids, use_cache=self._keyword is not None, **more)
        self._cache = next((each for each in output.values() if isinstance(each, Cache)), None)
        logits: Tensor = output.logits[:, -1]
        return logits
