"""The `ph3` backend: `HFLM` under any steering method, with faster generation."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib.metadata import version
from typing import Any
from weakref import WeakKeyDictionary

import torch
from lm_eval.api.instance import Instance
from lm_eval.api.model import CacheHook
from lm_eval.api.registry import register_model
from lm_eval.models.huggingface import HFLM
from tqdm.auto import tqdm
from transformers import AutoModelForImageTextToText, LogitsProcessorList

from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.check import hooks_are_packable
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.decoding.prepacking import expect, fixed_weights
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.decoding.tokens import space_keeper
from ph3_eval.devices import default_device
from ph3_eval.distributed import join_cpu_processes
from ph3_eval.errors import NOT_FINITE, PH3Error
from ph3_eval.harness.backend import generation
from ph3_eval.harness.backend.answering import Answering, cannot_apply
from ph3_eval.harness.backend.arguments import METHOD_ARGUMENTS, take_ours
from ph3_eval.harness.backend.asking import is_told_not_to_think, own_token_limit
from ph3_eval.harness.backend.evaluation import backend_is_fresh, current_evaluation
from ph3_eval.harness.backend.fingerprint import (
    PLACEMENT,
    answers_digest,
    model_digest,
)
from ph3_eval.harness.backend.request import UNSTEERED, Request, without_digest
from ph3_eval.harness.backend.token_time import time_tokens
from ph3_eval.harness.backend.wrappers import is_wrapper
from ph3_eval.heads.positions import prompt_tail
from ph3_eval.heads.safe_attention import safe_attention
from ph3_eval.heads.scope import suspended
from ph3_eval.methods.selection import Selection, Selector

logger = logging.getLogger(__name__)

# Arguments that choose the weights.
_WEIGHTS = ("revision", "subfolder", "peft", "delta", "gguf_file", "trust_remote_code")
_PLAIN = Selection()


def _finite(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
    if logits.isnan().any():
        raise PH3Error(NOT_FINITE)
    return logits


@register_model("ph3")
class PH3LM(HFLM):
    """Takes every argument of `HFLM`, and those that `arguments.take_ours` reads."""

    cache_hook: CacheHook
    batch_size_per_gpu: int | str

    def __init__(self, pretrained: Any, *args: Any, **kwargs: Any) -> None:
        self.options, self._choice = take_ours(kwargs)
        self.space_keeper: tuple[int, ...] = ()
        kwargs.setdefault("device", default_device())
        if isinstance(pretrained, str) and str(kwargs["device"]).startswith("mps"):
            # Torch's fused attention has given wrong results there in several releases.
            kwargs.setdefault("attn_implementation", "eager")
        if isinstance(pretrained, str) and not kwargs.get("tp_plan"):
            join_cpu_processes()
        try:
            super().__init__(pretrained, *args, **kwargs)
        except (OSError, TypeError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise PH3Error(f"Cannot load the model; check its arguments. {cause}") from error
        if hasattr(self, "accelerator"):
            # HFLM shares work only among GPUs, and takes its rank from its own machine alone.
            self._rank = self.accelerator.process_index
            self._world_size = self.accelerator.num_processes
        self.load_args = {key: value for key, value in kwargs.items() if key not in PLACEMENT}
        self.truncated = 0
        self._memory: dict[object, Any] | None = None
        self._packs: WeakKeyDictionary[Steering, bool] = WeakKeyDictionary()
        self._temporary: Selection | None = None
        self._own: dict[bool | None, Selection] = {}
        self._chat: bool | None = None
        _ = self.selection  # so that a mask that does not fit is refused now
        self.is_fresh = isinstance(pretrained, str) and backend_is_fresh()
        """No code of the user's has had the model, so its files stand for it."""

    def _get_backend(self, config: Any, *args: Any, **kwargs: Any) -> None:
        if is_wrapper(config):
            self.AUTO_MODEL_CLASS, kwargs["backend"] = AutoModelForImageTextToText, "causal"
        super()._get_backend(config, *args, **kwargs)

    def selector(self, chat: bool | None) -> Selector:
        weights = {key: value for key, value in self.load_args.items() if key in _WEIGHTS}
        thinks = bool(chat) and not is_told_not_to_think(self)
        return Selector(self.model, self.tokenizer, chat, self.options.transfer, weights, thinks)

    @property
    def selection(self) -> Selection:
        """The method in force. A mask is found, or refused, for each evaluation's chat setting."""
        if self._temporary or not self._choice:
            return self._temporary or _PLAIN
        if run := current_evaluation():
            self._chat = run.chat
        if self._chat not in self._own:
            self._own[self._chat] = self.selector(self._chat).select(self._choice)
        return self._own[self._chat]

    @property
    def steering(self) -> Steering:
        return self.selection.steering

    @contextmanager
    def steered(self, selection: Selection) -> Iterator[None]:
        """Answer under another method for a while."""
        earlier, self._temporary = self._temporary, selection
        try:
            yield
        finally:
            self._temporary = earlier

    @contextmanager
    def on_stock_code(self, steering: Steering, is_cached: bool = True) -> Iterator[None]:
        """Let `HFLM` answer under `steering`.

        Padding would move tokens under hooks that count places, and lm-eval's cache would file
        another steering's answers under the one in force.
        """
        earlier: tuple[CacheHook, Any] = self.cache_hook, self.batch_size_per_gpu
        if not (is_cached and steering is self.steering):
            self.cache_hook = CacheHook(None)
        if steering.hooks and not steering.packable:
            self.batch_size_per_gpu = 1
        try:
            with safe_attention(), steering.hooked():
                yield
        finally:
            self.cache_hook, self.batch_size_per_gpu = earlier

    @contextmanager
    def verbatim(self) -> Iterator[None]:
        """Give outputs with any leading space, so that they can be joined to their prompts."""
        earlier, self.space_keeper = self.space_keeper, tuple(space_keeper(self.tokenizer))
        try:
            yield
        finally:
            self.space_keeper = earlier

    def tok_decode(self, tokens: Any, skip_special_tokens: bool = True) -> Any:
        decode = partial(super().tok_decode, skip_special_tokens=skip_special_tokens)
        if not self.space_keeper or isinstance(tokens, int):
            return decode(tokens)
        return decode([*self.space_keeper, *tokens]).removeprefix(decode([*self.space_keeper]))

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Answer no prompt twice under one steering. The weights must not change meanwhile."""
        earlier = self._memory
        try:
            self._memory = {} if earlier is None else earlier
            with fixed_weights():
                yield
        finally:
            self._memory = earlier

    def packs(self, steering: Steering) -> bool:
        """Whether prompts can share a pass. Hooks that count on a prompt's own length cannot."""
        if not (self.options.fast and generation.runs_fast(self)):
            return False
        if steering.hooks is None or steering.packable:
            return True
        if steering not in self._packs:
            # Half precision rounds by more than such a hook may move the logits.
            is_exact = torch.finfo(self.model.dtype).bits >= 32
            with steering.hooked():
                self._packs[steering] = is_exact and hooks_are_packable(self.model)
            if not self._packs[steering]:
                logger.warning(
                    "Prompts run one by one, since these hooks %s depend on a token's place.%s",
                    *(("do", "") if is_exact else ("may", " If they do not, give packable=True.")),
                )
        return self._packs[steering]

    @property
    def budget(self) -> Budget:
        return generation.budget_for(self, self.options.batch_tokens)

    def count_truncated(self, problem: str, count: int = 1) -> None:
        if not self.truncated:
            logger.warning("%s Such prompts lose their start; the results count them.", problem)
        self.truncated += count

    def _model_generate(self, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop(UNSTEERED, None)
        checks = LogitsProcessorList([_finite, *kwargs.pop("logits_processor", ())])
        return super()._model_generate(*args, logits_processor=checks, **kwargs)

    def _loglikelihood_tokens(
        self, requests: Sequence[Any], disable_tqdm: bool = False, **kwargs: Any
    ) -> Any:
        steering, room = self.steering, self.max_length + 1
        if steering.needs_context:
            raise cannot_apply("a task that is scored by log-likelihood")
        if cut := sum(len(a) + len(b) > room for _, a, b in requests):
            self.count_truncated(f"A text has more than max_length {self.max_length} tokens.", cut)
        is_usual, packs = all(a and 0 < len(b) < room for _, a, b in requests), self.packs(steering)
        with steering.hooked() if is_usual and packs else self.on_stock_code(steering):
            # HFLM's own pass would not tell a hook where each prompt ends.
            if not (is_usual and (packs or prompt_tail())):
                return super()._loglikelihood_tokens(requests, disable_tqdm, **kwargs)
            texts = [Continued(tuple(a + b)[-room:], len(b)) for _, a, b in requests]
            scores = self._scores(texts, steering.key, disable_tqdm)
        for (arguments, *_), score in zip(requests, scores, strict=True):
            if arguments is not None:
                self.cache_hook.add_partial("loglikelihood", arguments, score)
        return scores

    def _scores(self, texts: list[Continued], key: object, quiet: bool) -> list[tuple[float, bool]]:
        memory = {} if self._memory is None else self._memory
        new = list({text for text in texts if (key, text) not in memory})
        quiet = quiet or self.rank > 0 or len(new) < 2
        with tqdm(total=len(new), desc="Scoring", leave=False, disable=quiet) as bar:

            def keep(text: Continued, score: tuple[float, bool]) -> None:
                memory[key, text] = score
                bar.update()

            log_likelihoods(self.model, new, self.budget, keep)
        return [memory[key, text] for text in texts]

    @fixed_weights()
    def generate_until(self, requests: list[Instance], disable_tqdm: bool = False) -> list[str]:
        expect(len(requests), 0)  # each is about a pass's work
        # Closed-book requests get batches of their own, so that no method moves `known`, even
        # through rounding.
        closed = {i: r for i, r in enumerate(requests) if isinstance(r, Request) and r.closed_book}
        with suspended():
            answers = self._generate(closed, PLAIN, disable_tqdm)
        recalled = {request.args[0]: answers[i] for i, request in closed.items()}

        # A cache would keep a skipped request's "" as its answer.
        skip = self.options.skip_unknown and self.cache_hook.dbdict is None

        def is_needed(request: Instance) -> bool:
            needed = getattr(request, "needed", None) if skip else None
            return needed is None or bool(needed(recalled))

        rest = {i: r for i, r in enumerate(requests) if i not in closed and is_needed(r)}
        answers |= self._generate(rest, self.steering, disable_tqdm)
        return [answers.get(i, "") for i in range(len(requests))]

    def _generate(
        self, requests: dict[int, Instance], steering: Steering, quiet: bool
    ) -> dict[int, str]:
        groups: dict[object, list[int]] = defaultdict(list)
        for index, request in requests.items():
            kind = type(request), getattr(request, "ended", None)
            groups[repr(without_digest(request.args[1])), kind].append(index)
        answers: dict[int, str] = {}
        for indices in groups.values():
            alike = [requests[i] for i in indices]
            prompts = [Prompt(r.args[0], getattr(r, "without_context", None)) for r in alike]
            with self._answering(alike[0], quiet) as answering:
                answers.update(zip(indices, answering.generate(prompts, steering), strict=True))
        return answers

    @contextmanager
    def _answering(self, request: Instance, quiet: bool) -> Iterator[Answering]:
        """For requests with the settings of this one."""
        is_ours, gen_kwargs = isinstance(request, Request), without_digest(request.args[1])
        with own_token_limit(self) if is_ours else nullcontext():
            yield Answering(
                self,
                request.task_name,
                gen_kwargs,
                generation.Settings.of(self, gen_kwargs),
                memory={} if self._memory is None else self._memory,
                ended=getattr(request, "ended", None),
                may_cut=not is_ours,
                quiet=quiet or self.rank > 0,
            )

    def time_generation(self, requests: list[Instance]) -> list[dict[str, float]]:
        """A kind of request of our own. Each gives prompts to time, and their settings."""
        timings = []
        for request in requests:
            with self._answering(request, quiet=True) as answering:
                is_even = answering.settings.is_greedy and self.packs(self.steering)
                prompts = [Prompt(*pair) for pair in request.args[2]]
                timings.append(time_tokens(answering, prompts, self.steering) if is_even else {})
        return timings

    def gather_object(self, obj: Any, dst: int = 0) -> Any:
        """lm-eval expects each metric from each process, and one may have seen no known fact."""
        gathered = super().gather_object(obj, dst)
        for tasks in gathered or ():
            for name, metrics in tasks.items() if isinstance(tasks, dict) else ():
                if isinstance(metrics, dict):
                    tasks[name] = defaultdict(list, metrics)
        return gathered

    @property
    def model_args(self) -> dict[str, Any]:
        is_named = isinstance(self.pretrained, str)
        return {
            "pretrained": self.pretrained if is_named else self.model.name_or_path,
            **self.load_args,
        }

    def model_digest(self) -> str | None:
        memory = {} if self._memory is None else self._memory
        if model_digest not in memory:
            memory[model_digest] = model_digest(self, self.model_args, self.is_fresh)
        found: str | None = memory[model_digest]
        return found

    def fingerprint(self) -> str:
        return answers_digest(self, self.model_args, self.is_fresh)

    def set_cache_hook(self, cache_hook: CacheHook) -> None:
        """lm-eval keys `--use_cache` by the request alone, so add the model and the steering."""
        super().set_cache_hook(cache_hook)
        if cache_hook.dbdict is None:
            return
        model = self.fingerprint()

        cache_hook.dbdict.encode_key = lambda key: f"{model} {self.steering.key} {key}"

    def record(self) -> dict[str, Any]:
        ours: dict[str, Any] = {"version": version("ph3-eval"), "truncated_prompts": self.truncated}
        ours["arguments"] = sorted(METHOD_ARGUMENTS)  # of `model_args`, those about the method
        return ours | {"mask": None, **self.steering.record}

    def get_model_info(self) -> dict[str, Any]:
        return dict(super().get_model_info()) | {"ph3": self.record()}
