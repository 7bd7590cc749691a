"""Several prompts in one forward pass, with no padding and each shared prefix computed once.

The prompts form a tree of tokens. Its nodes are fed as one sequence, in which each node has its
own position and attends to its ancestors alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat, takewhile
from operator import eq
from typing import Any

import torch
from torch import Tensor

from ph3_eval.decoding.last_layer import wanting
from ph3_eval.heads import positions as hook_places
from ph3_eval.heads.layout import Model

Tokens = Sequence[int]

_MAX_NODES = 2048  # the attention mask is square in this
_MAX_APART = 256  # on a CPU, a prompt with more new tokens is quicker alone, in the causal kernel


def attention_mask(model: Model, visible: Tensor, distance: Tensor) -> Tensor | dict[str, Tensor]:
    """The mask that `model` takes, from [batch, queries, keys] of what is seen and how far back."""
    config = model.config.get_text_config()

    def additive(seen: Tensor) -> Tensor:
        mask = torch.zeros(seen.shape, dtype=model.dtype, device=seen.device)
        return mask.masked_fill_(~seen, torch.finfo(model.dtype).min)[:, None]

    window = getattr(config, "sliding_window", None)
    if not window or distance.max() < window:
        return additive(visible)
    sliding = additive(visible & (distance < window))
    if not hasattr(type(config), "layer_types"):
        return sliding
    return {"full_attention": additive(visible), "sliding_attention": sliding}


@dataclass
class Pack:
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    """For each prompt, the node of each of its tokens."""
    is_plain: bool = False
    """Packing is off, since the model or its hooks may let tokens meet in other ways."""

    def add(self, prompt: Tokens, shared: int) -> None:
        """Add a prompt whose first `shared` tokens are those of the one before it."""
        new = range(len(self.tokens), len(self.tokens) + len(prompt) - shared)
        self.paths.append([*(self.paths[-1][:shared] if shared else ()), *new])
        self.tokens += prompt[shared:]
        self.positions += range(shared, len(prompt))

    @property
    def ends(self) -> list[int]:
        return [path[-1] for path in self.paths]

    def run(self, model: Model, tails: Sequence[int] | None = None, **more: Any) -> Tensor:
        """Make the pass, and give the logits at each prompt's last token, or at its `tails`."""
        extra, counts = hook_places.prompt_tail() - 1, tails or [1] * len(self.paths)
        ends = zip(self.paths, counts, strict=True) if extra >= 0 else ()
        wanted = {node for path, n in zip(self.paths, counts, strict=True) for node in path[-n:]}
        places = {node for path, n in ends for node in path[-n - extra :]}
        with hook_places.placed(sorted(places)), wanting(None if self.is_plain else sorted(wanted)):
            logits: Tensor = model(**self.inputs(model, tails), **more).logits
        return logits[0, -sum(counts) :]

    def inputs(self, model: Model, tails: Sequence[int] | None = None) -> dict[str, Any]:
        """The arguments of a pass that gives logits at each prompt's last token, or `tails`."""
        device, tails = model.device, tails or [1] * len(self.paths)
        inputs: dict[str, Any] = {"input_ids": torch.tensor([self.tokens], device=device)}
        if len(self.paths) == 1:
            # Given a number, Gemma 4 drops the other tokens before its top layers' hooks run.
            drops = getattr(model.config.get_text_config(), "num_kv_shared_layers", 0)
            return inputs | {"logits_to_keep": self.paths[0][-tails[0] :] if drops else tails[0]}
        visible = torch.zeros(len(self.tokens), len(self.tokens), dtype=torch.bool)
        done = 0
        for path in self.paths:
            if path[-1] >= done:
                visible[done : path[-1] + 1, path] = True
                done = path[-1] + 1
        positions = torch.tensor([self.positions], device=device)
        distance = positions[:, :, None] - positions[:, None, :]
        kept = [node for path, n in zip(self.paths, tails, strict=True) for node in path[-n:]]
        return inputs | {
            "position_ids": positions,
            "attention_mask": attention_mask(model, visible.tril_().to(device)[None], distance),
            # Accelerate would move a tensor to the first device, where the last cannot use it.
            "logits_to_keep": kept,
        }


def common_prefix(first: Tokens, second: Tokens) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def pack(
    prompts: Sequence[Tokens], pass_tokens: int, tails: Sequence[int] | None = None
) -> Iterator[Pack]:
    """Packs of consecutive prompts. Sort them first, since only neighbours share a prefix."""
    current = Pack(is_plain=not pass_tokens)
    previous: Tokens = ()
    apart = _MAX_APART if pass_tokens < _MAX_NODES else _MAX_NODES  # only a GPU has such a budget
    for prompt, tail in zip(prompts, tails or repeat(1), strict=False):
        # Where a hook acts from the end of the prompt on, those tokens are this prompt's alone.
        own = tail + reach - 1 if (reach := hook_places.prompt_tail()) else 0
        sharable = prompt[: max(len(prompt) - own, 0)]
        shared = common_prefix(previous, sharable)
        new = len(prompt) - shared
        if current.paths and (
            len(current.tokens) + new > min(len(current.paths[0]) + pass_tokens, _MAX_NODES)
            or len(current.paths) >= pass_tokens
            or new > apart
        ):
            yield current
            current = Pack(is_plain=not pass_tokens)
        current.add(prompt, shared if current.paths else 0)
        previous = sharable
    if current.paths:
        yield current
