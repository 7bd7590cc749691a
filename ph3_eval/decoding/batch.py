"""The rows being continued, and their keys and values."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import Cache, DynamicCache

from ph3_eval.decoding.packing import Tokens, attention_mask, pack
from ph3_eval.heads.layout import Model

_SPARE = 24  # columns that a store grows by


def cache_keyword(model: Model) -> str:
    """transformers is renaming this argument, and a model swallows the name it does not know."""
    names = signature(model.get_decoder().forward).parameters
    return "cache" if "cache" in names else "past_key_values"


class Batch(Cache):
    """A cache that rows join and leave. Each row starts at column 0."""

    def __init__(self, model: Model, rows: int, pass_tokens: int) -> None:
        super().__init__(layers=[])
        self._model, self._most_rows, self._pass_tokens = model, rows, pass_tokens
        self._stores: list[Tensor] = []  # keys, values, keys, ...: [rows, heads, width, size]
        self._lengths: list[int] = []
        self._keyword = cache_keyword(model)

    def admit(self, prompts: Sequence[Tokens]) -> Tensor:
        """Add a row for each prompt, and give the logits of their next tokens."""
        logits, columns = [], max(map(len, prompts)) + 1
        for packed in pack(prompts, self._pass_tokens):
            cache = DynamicCache()
            logits.append(packed.run(self._model, None, **{self._keyword: cache}, use_cache=True))
            states = [s[0] for c in cache.layers for s in (c.keys, c.values)]
            if not self._stores:
                self._stores = [s.new_zeros(self._most_rows, len(s), 0, s.shape[2]) for s in states]
            self._widen(columns)
            self._copy_in(states, packed.paths)
        return torch.cat(logits)

    def _copy_in(self, states: list[Tensor], paths: list[list[int]]) -> None:
        longest = max(map(len, paths))
        nodes = torch.tensor([path + [0] * (longest - len(path)) for path in paths])
        new = slice(len(self._lengths), len(self._lengths) + len(paths))
        for store, state in zip(self._stores, states, strict=True):  # state: [heads, nodes, size]
            gathered = state.index_select(1, nodes.flatten().to(state.device))
            store[new, :, :longest] = gathered.unflatten(1, nodes.shape).transpose(0, 1)
        self._lengths += map(len, paths)

    def _widen(self, columns: int) -> None:
        """Attention reads a store whole, which needs no copy, so it is never much too wide."""
        if (width := self._stores[0].shape[2]) < columns:
            for index, store in enumerate(self._stores):
                self._stores[index] = pad(store, (0, 0, 0, columns - width + _SPARE))

    def keep(self, rows: list[int]) -> None:
        """Make `rows` the batch, in that order. Only rows that change place are copied."""
        moves = [(to, source) for to, source in enumerate(rows) if to != source]
        if moves:
            to, source = torch.tensor(moves).T
            used = max(self._lengths[row] for _, row in moves)
            for store in self._stores:
                store[to, :, :used] = store[source, :, :used]
        self._lengths = [self._lengths[row] for row in rows]

    def step(self, tokens: list[int]) -> Tensor:
        """Add one token to each row, and give the logits of the next."""
        device = self._model.device
        self._columns = torch.tensor(self._lengths, device=device)
        self._rows = torch.arange(len(tokens), device=device)
        self._lengths = [length + 1 for length in self._lengths]
        self._used = max(self._lengths)
        self._widen(self._used)
        width = self._stores[0].shape[2]
        distance = self._columns[:, None, None] - torch.arange(width, device=device)
        logits: Tensor = self._model(
            **{self._keyword: self},
            use_cache=True,
            input_ids=torch.tensor(tokens, device=device)[:, None],
            position_ids=self._columns[:, None],
            attention_mask=attention_mask(self._model, distance >= 0, distance),
        ).logits
        return logits[:, 0]

    def update(
        self, keys: Tensor, values: Tensor, layer_idx: int, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        """Called by each attention layer during `step`."""
        rows, columns = self._rows.to(keys.device), self._columns.to(keys.device)
        all_keys, all_values = self._stores[2 * layer_idx : 2 * layer_idx + 2]
        all_keys[rows, :, columns] = keys[:, :, 0]
        all_values[rows, :, columns] = values[:, :, 0]
        return all_keys[: len(rows)], all_values[: len(rows)]

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self._used - 1
