"""The rows being continued, and their keys and values."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from inspect import signature
from itertools import chain
from sys import maxsize
from typing import Any

import torch
from torch import Tensor
from transformers import Cache, DynamicCache

from ph3_eval.decoding.attention import prefers_tables
from ph3_eval.decoding.packing import Tokens, attention_mask, pack
from ph3_eval.decoding.store import Store
from ph3_eval.heads.layout import Model

_SPARE = 24  # columns that a store grows by


def cache_keyword(model: Model) -> str:
    """transformers is renaming this argument, and a model swallows the name it does not know."""
    names = signature(model.get_decoder().forward).parameters
    return "cache" if "cache" in names else "past_key_values"


class _Passing(DynamicCache):
    """The cache of a pass over whole prompts. It hands each layer's keys and values on."""

    def __init__(self, take: Callable[[int, Tensor, Tensor], None]) -> None:
        super().__init__()
        self._take = take

    def update(
        self, keys: Tensor, values: Tensor, layer_idx: int, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        self._take(layer_idx, keys, values)
        return keys, values


class Batch(Cache):
    """A cache that rows join and leave. Each row starts at column 0."""

    def __init__(self, model: Model, rows: int, pass_tokens: int) -> None:
        super().__init__(layers=[])
        self._model, self._pass_tokens = model, pass_tokens
        self._most_rows, self._width, self._most_tokens = rows, 0, 0
        self._stores: dict[int, tuple[Store, Store]] = {}  # each layer's keys and values
        self._lengths: list[int] = []
        self._widest = maxsize
        self._keyword = cache_keyword(model)

    @property
    def token_size(self) -> int:
        """The numbers that it holds for each token, once it has had a row."""
        return sum(store.states[0, :, 0].numel() for store in chain(*self._stores.values()))

    def foresee(self, rows: int, longest: int, widest: int) -> None:
        """Take note of a `resize` to come, so that it needs no new memory."""
        self._most_tokens = max(self._most_tokens, rows * min(longest + _SPARE, widest))

    def resize(self, rows: int, longest: int, widest: int = 0) -> None:
        """Make room for that many rows, with prompts of up to `longest` that grow to `widest`.

        Attention reads a store whole, which needs no copy, so it is never much too wide.
        """
        self._most_rows, self._widest = rows, widest or self._widest
        used = max([longest, *self._lengths])
        self._width = max(used + 1, min(used + _SPARE, self._widest))
        self._shape(chain(*self._stores.values()))

    def _shape(self, stores: Iterable[Store]) -> None:
        kept = len(self._lengths), max(self._lengths, default=0)
        for store in stores:
            store.reshape(self._most_rows, self._width, self._most_tokens, kept)

    def admit(self, prompts: Sequence[Tokens]) -> Tensor:
        """Add a row for each prompt, and give the logits of their next tokens."""
        if (longest := max(map(len, prompts))) >= self._width:
            self.resize(self._most_rows, longest)
        logits = []
        for packed in pack(prompts, self._pass_tokens):
            longest = max(map(len, packed.paths))
            nodes = torch.tensor([path + [0] * (longest - len(path)) for path in packed.paths])
            cache = _Passing(partial(self._copy_in, nodes.to(self._model.device)))
            logits.append(packed.run(self._model, None, **{self._keyword: cache}, use_cache=True))
            self._lengths += map(len, packed.paths)
        return torch.cat(logits)

    def _copy_in(self, nodes: Tensor, layer: int, keys: Tensor, values: Tensor) -> None:
        """`nodes` is [prompts, tokens], and the keys and values are [1, heads, nodes, size]."""
        if layer not in self._stores:
            heads = getattr(self._model.config.get_text_config(), "num_attention_heads", 0)
            is_table = prefers_tables(heads // keys.shape[1])
            self._stores[layer] = Store(keys, is_table), Store(values, is_table=False)
            self._shape(self._stores[layer])
        new = slice(len(self._lengths), len(self._lengths) + len(nodes))
        for store, (state,) in zip(self._stores[layer], (keys, values), strict=True):
            gathered = state.transpose(0, 1).index_select(0, nodes.flatten().to(state.device))
            by_prompt = gathered.unflatten(0, nodes.shape).transpose(1, 2)
            store.states[new, :, : nodes.shape[1]] = by_prompt

    def keep(self, rows: list[int]) -> None:
        """Make `rows` the batch, in that order. Only rows that change place are copied."""
        moves = [(to, source) for to, source in enumerate(rows) if to != source]
        if moves:
            places = torch.tensor(moves).T
            used = max(self._lengths[row] for _, row in moves)
            for store in chain(*self._stores.values()):
                places = places.to(store.states.device)
                to, source = places
                store.states[to, :, :used] = store.states[source, :, :used]
        self._lengths = [self._lengths[row] for row in rows]

    def step(self, tokens: list[int]) -> Tensor:
        """Add one token to each row, and give the logits of the next."""
        device = self._model.device
        if max(self._lengths) >= self._width:
            self.resize(self._most_rows, 0)
        self._columns = torch.tensor(self._lengths, device=device)
        self._rows = torch.arange(len(tokens), device=device)
        self._lengths = [length + 1 for length in self._lengths]
        self._used = max(self._lengths)
        distance = self._columns[:, None, None] - torch.arange(self._width, device=device)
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
        all_keys, all_values = (store.states for store in self._stores[layer_idx])
        all_keys[rows, :, columns] = keys[:, :, 0]
        all_values[rows, :, columns] = values[:, :, 0]
        return all_keys[: len(rows)], all_values[: len(rows)]

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self._used - 1
