"""Running a model at one position, with every head's output given.

Once all heads are frozen, positions no longer interact. So the last token's residual can go
through the model's own layers alone, with each attention module replaced by a stand-in.
A hybrid's recurrent modules are frozen in the same way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ph3_eval.decoding.check import packable
from ph3_eval.decoding.packing import Pack, Tokens, pack
from ph3_eval.devices import is_out_of_memory
from ph3_eval.errors import PH3Error
from ph3_eval.heads.hooks import edit_heads, layer_input, replace_forward
from ph3_eval.heads.layout import Layout, Model, refuse
from ph3_eval.heads.scope import Arguments, Hook, forward_of, hooked


@dataclass(frozen=True)
class Trace:
    """Activations at the last token. Every tensor's first dimension is the prompt."""

    ids: Tensor
    """The token itself, which some models look up again in every layer."""
    residuals: list[Tensor]
    """Each layer's input."""
    heads: list[Tensor]
    """Each layer's head outputs, [prompts, heads, size]; with no heads, its mixer's output."""
    final: Tensor
    """The input of the output matrix."""
    logits: Tensor
    """The logits of the tokens asked for, [prompts, tokens]."""

    def __getitem__(self, rows: slice) -> "Trace":
        residuals, heads = ([t[rows] for t in part] for part in (self.residuals, self.heads))
        return Trace(self.ids[rows], residuals, heads, self.final[rows], self.logits[rows])


class Replayer:
    def __init__(self, model: Model, layout: Layout) -> None:
        self._model, self._layout = model, layout
        self._output_matrix = model.get_output_embeddings()
        self._extra_outputs: dict[nn.Module, int | None] = {}  # None: it returns a bare tensor

    def trace(self, prompts: Sequence[Tokens], tokens: Tensor, pass_tokens: int) -> Trace:
        """Run whole prompts, keeping the last position and the logits of each one's `tokens`."""
        order = sorted(range(len(prompts)), key=lambda i: list(prompts[i]))
        seen: dict[object, list[Tensor]] = defaultdict(list)
        waiting = tokens[order]
        for packed in pack([prompts[i] for i in order], pass_tokens * packable(self._model)):
            logits = self._record(packed, seen)
            seen["logits"].append(logits.gather(1, waiting[: len(logits)].to(logits.device)))
            waiting = waiting[len(logits) :]
        back = torch.tensor(order).argsort()
        blocks = self._layout.blocks
        if any(len(seen[i]) != len(seen["logits"]) for i in range(len(blocks))):
            raise refuse(self._model, "it does not run each attention projection exactly once")
        whole = {key: torch.cat(parts)[back] for key, parts in seen.items()}
        residuals = [whole[block.layer] for block in blocks]
        heads = [whole[i] for i in range(len(blocks))]
        ids = torch.tensor([prompt[-1] for prompt in prompts])
        return Trace(ids, residuals, heads, whole["final"], whole["logits"])

    def _record(self, packed: Pack, seen: dict[object, list[Tensor]]) -> Tensor:
        ends = torch.tensor(packed.ends)

        def keep_heads(layer: int, heads: Tensor) -> None:
            seen[layer].append(heads.flatten(0, -3)[ends])

        def keep_mixed(layer: int, output: Any) -> None:
            seen[layer].append((output[0] if isinstance(output, tuple) else output)[0, ends])

        def keep_final(args: tuple[Any, ...], _: object) -> None:
            seen["final"].append(args[0][0, -len(ends) :].clone())

        blocks = self._layout.blocks
        with ExitStack() as stack:
            # Before any mask that is in force, since the replay applies it again.
            edits = {i: partial(keep_heads, i) for i in self._layout.projections}
            stack.enter_context(edit_heads(self._layout, edits, before_others=True))
            mixers = [
                Hook(blocks[i].attention, after=partial(keep_mixed, i))
                for i in self._layout.headless
            ]
            final = Hook(self._output_matrix, keep_final)
            stack.enter_context(hooked(self._layout, [*mixers, final]))
            residuals = stack.enter_context(self.watching())
            logits = packed.run(self._model, use_cache=False)
        for block, residual in zip(blocks, residuals, strict=False):
            seen[block.layer].append(residual[0, ends])
        return logits

    @contextmanager
    def watching(self) -> Iterator[list[Tensor]]:
        """Gather each layer's input in a forward pass, which must come before `starting_at`."""
        residuals: list[Tensor] = []

        def keep_input(args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            residuals.append(layer_input(args, kwargs).clone())
            if len(residuals[-1]) > 1:
                raise PH3Error("Heads cannot be scored under a JuICE mask, which makes two runs.")

        def keep_form(module: nn.Module, output: object) -> None:
            self._extra_outputs[module] = len(output) - 1 if isinstance(output, tuple) else None

        blocks = self._layout.blocks
        modules = [module for block in blocks for module in (block.layer, block.attention)]
        hooks = [Hook(block.layer, keep_input) for block in blocks]
        hooks += [Hook(module, after=partial(keep_form, module)) for module in modules]
        with hooked(self._layout, hooks):
            yield residuals

    def project(self, layer: int, heads: Tensor) -> Tensor:
        """What a layer's attention adds to the residual, given [..., heads, size]."""
        projection = self._layout.blocks[layer].projection
        update: Tensor = heads if projection is None else projection(heads.flatten(-2))
        return update

    def replay(
        self, trace: Trace, start: int, updates: Sequence[Tensor], tokens: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Run the layers from `start` up, for several variants of each prompt.

        `tokens` is [prompts, tokens]. `updates` stand in for
        attention: [variants, prompts, width] at `start`, then [prompts, width] for each layer.
        Gives the output matrix's input and the logits, each as [variants, prompts, ...].
        """
        shape = updates[0].shape
        final: list[Tensor] = []

        def rows(values: Tensor) -> Tensor:  # a batch of sequences of one token
            return values.expand(shape).reshape(-1, 1, shape[-1])

        def giving(module: nn.Module, values: Tensor) -> Callable[..., Any]:
            return lambda *_, **__: self._as_output(module, rows(values).clone())

        def only_tokens(hidden: Tensor) -> Tensor:
            final.append(hidden.reshape(*shape[:2], -1))
            return self._logits(final[0], tokens, whole_matrix).flatten(0, 1)[:, None]

        whole_matrix = forward_of(self._output_matrix)
        forwards = {self._output_matrix: only_tokens}
        for block, update in zip(self._layout.blocks[start:], updates, strict=True):
            forwards[block.attention] = giving(block.attention, update)
        ids = trace.ids.repeat(shape[0])[:, None].to(self._model.device)
        with self._skipping(start, rows(trace.residuals[start])), replace_forward(forwards):
            output = self._model(
                input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False
            )
        return final[0], output.logits.reshape(*shape[:2], -1)

    def starting_at(self, start: int, residual: Tensor) -> AbstractContextManager[None]:
        """Save the work below layer `start`, whose input is known, unless its keys are needed."""
        return nullcontext() if self._layout.shares_keys else self._skipping(start, residual)

    @contextmanager
    def _skipping(self, start: int, residual: Tensor) -> Iterator[None]:
        """Skip the layers below `start`, and give it `residual` as its input."""

        def skip(layer: nn.Module, *args: Any, **kwargs: Any) -> Any:
            return self._as_output(layer, layer_input(args, kwargs))

        def enter(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
            if args:
                return (residual, *args[1:]), kwargs
            return args, kwargs | {"hidden_states": residual}

        layers = [block.layer for block in self._layout.blocks]
        skips = [Hook(layer, instead=partial(skip, layer)) for layer in layers[:start]]
        with hooked(self._layout, [*skips, Hook(layers[start], enter)]):
            yield

    def _as_output(self, module: nn.Module, hidden: Tensor) -> Any:
        extra = self._extra_outputs[module]
        return hidden if extra is None else (hidden, *[None] * extra)

    def _logits(self, final: Tensor, tokens: Tensor, whole: Callable[[Tensor], Tensor]) -> Tensor:
        """Only the rows of the output matrix that are needed, in float32."""
        matrix = self._output_matrix
        if type(matrix) is not nn.Linear or type(matrix.weight) is not nn.Parameter:
            logits = whole(final)  # quantised or adapted: its rows cannot be read off
            return logits.gather(2, tokens.to(logits.device).expand(len(final), -1, -1)).float()
        weights = matrix.weight[tokens].float()
        logits = torch.einsum("vpd,ptd->vpt", final.to(weights), weights)
        return logits if matrix.bias is None else logits + matrix.bias[tokens]

    def checked_baseline(self, trace: Trace, updates: Sequence[Tensor], tokens: Tensor) -> Tensor:
        """The logits of an unpatched replay, once they are known to be the model's own."""
        try:
            final, logits = self.replay(trace, 0, [updates[0][None], *updates[1:]], tokens)
        except (RuntimeError, TypeError, ValueError, LookupError) as error:
            if is_out_of_memory(error):
                raise
            raise refuse(self._model, f"its layers cannot be replayed ({error})") from error
        tolerance = max(1e-4, 8 * torch.finfo(updates[0].dtype).eps)
        for replayed, own in ((final[0], trace.final), (logits[0], trace.logits)):
            own = own.to(replayed.device, torch.float32)
            if (replayed - own).norm() > tolerance * max(float(own.norm()), own.numel() ** 0.5):
                raise refuse(
                    self._model,
                    "a replay with frozen heads does not give its own logits, so path patching "
                    "would score its heads wrongly",
                )
        return logits[0]
