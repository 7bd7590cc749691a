"""The `ph3` backend: `HFLM` under a head mask, with faster generation."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from importlib.metadata import version
from typing import Any

import torch
from lm_eval.api.instance import Instance
from lm_eval.api.model import CacheHook
from lm_eval.api.registry import register_model
from lm_eval.models.huggingface import HFLM
from tqdm.auto import tqdm

from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.distributed import join_cpu_processes
from ph3_eval.errors import PH3Error
from ph3_eval.harness import generation
from ph3_eval.harness.asking import own_token_limit
from ph3_eval.harness.evaluation import current_evaluation
from ph3_eval.harness.fingerprint import (
    PLACEMENT,
    arguments_digest,
    digest,
    loaded_digest,
    source_digest,
)
from ph3_eval.harness.request import UNSTEERED, Request
from ph3_eval.harness.steering import Options, Steering
from ph3_eval.harness.token_time import time_tokens

logger = logging.getLogger(__name__)

# Arguments that choose the weights.
_WEIGHTS = ("revision", "subfolder", "peft", "delta", "gguf_file", "trust_remote_code")


@register_model("ph3")
class PH3LM(HFLM):
    """Takes every argument of `HFLM`, and those of `ph3_eval.harness.steering.Options`."""

    def __init__(self, pretrained: Any, *args: Any, **kwargs: Any) -> None:
        self.options = Options.parse(
            {k: kwargs.pop(k) for k in Options.model_fields if k in kwargs}
        )
        kwargs.setdefault("device", "cuda" if torch.cuda.is_available() else "cpu")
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
        self.steering = self.select(self.options)
        # Now, while the files are still those that were loaded.
        self._files, self._edits = None, self._count_edits()
        if isinstance(pretrained, str):
            self._files = arguments_digest("ph3", {"pretrained": pretrained} | self.load_args)
            self.weights_digest = source_digest(pretrained, self.load_args)

    def select(self, options: Options, chat: bool | None = None) -> Steering:
        """`chat` says whether prompts will be in the chat template, if that is known yet."""
        weights = {key: value for key, value in self.load_args.items() if key in _WEIGHTS}
        return Steering.select(options, self.model, weights, chat)

    def _fit_to_evaluation(self) -> None:
        """A mask is found, or refused, once it is known whether a chat template is in use."""
        steering = self.steering
        if steering.mask and (run := current_evaluation()) and run.chat != steering.chat:
            self.steering = self.select(steering.options, run.chat)

    @contextmanager
    def steered(self, steering: Steering) -> Iterator[None]:
        """Answer under another steering for a while."""
        earlier, self.steering = self.steering, steering
        try:
            yield
        finally:
            self.steering = earlier

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Answer no prompt twice under one steering. The weights must not change meanwhile."""
        earlier = self._memory
        try:
            self._memory = {} if earlier is None else earlier
            yield
        finally:
            self._memory = earlier

    def _model_call(self, *args: Any, **kwargs: Any) -> Any:
        with self.steering.hooks():
            return super()._model_call(*args, **kwargs)

    def _model_generate(self, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop(UNSTEERED, None)
        with self.steering.hooks():
            return super()._model_generate(*args, **kwargs)

    def _loglikelihood_tokens(
        self, requests: Sequence[Any], disable_tqdm: bool = False, **kwargs: Any
    ) -> Any:
        self._fit_to_evaluation()
        if self.steering.decoding:
            raise self._cannot_contrast("a task that is scored by log-likelihood")
        room = self.max_length + 1
        if cut := sum(len(a) + len(b) > room for _, a, b in requests):
            self._count_truncated(f"A text has more than max_length {self.max_length} tokens.", cut)
        is_usual = all(a and 0 < len(b) < room for _, a, b in requests)
        if not (self.options.fast and is_usual and generation.runs_fast(self)):
            return super()._loglikelihood_tokens(requests, disable_tqdm, **kwargs)

        memory, effect = {} if self._memory is None else self._memory, self.steering.effect
        texts = [Continued(tuple(a + b)[-room:], len(b)) for _, a, b in requests]
        new = list({text for text in texts if (effect, text) not in memory})
        quiet = disable_tqdm or self.rank > 0 or len(new) < 2
        bar = tqdm(total=len(new), desc="Scoring", leave=False, disable=quiet)

        def keep(text: Continued, score: tuple[float, bool]) -> None:
            memory[effect, text] = score
            bar.update()

        with bar, self.steering.hooks():
            log_likelihoods(self.model, new, self._budget, keep)
        for (arguments, *_), text in zip(requests, texts, strict=True):
            if arguments is not None:
                self.cache_hook.add_partial("loglikelihood", arguments, memory[effect, text])
        return [memory[effect, text] for text in texts]

    @property
    def _budget(self) -> Budget:
        return generation.budget_for(self, self.options.batch_tokens)

    def _count_truncated(self, problem: str, count: int = 1) -> None:
        if not self.truncated:
            logger.warning("%s Such prompts lose their start; the results count them.", problem)
        self.truncated += count

    def _cannot_contrast(self, what: str) -> PH3Error:
        return PH3Error(f"decoding={self.steering.decoding} cannot apply to {what}.")

    def generate_until(self, requests: list[Instance], disable_tqdm: bool = False) -> list[str]:
        self._fit_to_evaluation()
        # Closed-book requests get batches of their own, so that no mask moves `known`, even
        # through rounding.
        closed = {i: r for i, r in enumerate(requests) if isinstance(r, Request) and r.closed_book}
        with self.steered(Steering()):
            answers = self._generate(closed, disable_tqdm)
        recalled = {request.args[0]: answers[i] for i, request in closed.items()}

        # A cache would keep a skipped request's "" as its answer.
        skip = self.options.skip_unknown and self.cache_hook.dbdict is None

        def is_needed(request: Instance) -> bool:
            needed = getattr(request, "needed", None) if skip else None
            return needed is None or bool(needed(recalled))

        rest = {i: r for i, r in enumerate(requests) if i not in closed and is_needed(r)}
        answers |= self._generate(rest, disable_tqdm)
        return [answers.get(i, "") for i in range(len(requests))]

    def _generate(self, requests: dict[int, Instance], quiet: bool) -> dict[int, str]:
        groups: dict[object, list[int]] = defaultdict(list)
        for index, request in requests.items():
            is_timed = getattr(request, "timing", None) is not None
            ended = getattr(request, "ended", None)
            groups[repr(request.args[1]), ended, request.doc_id if is_timed else None].append(index)
        answers: dict[int, str] = {}
        for indices in groups.values():
            alike = [requests[i] for i in indices]
            with own_token_limit(self) if isinstance(alike[0], Request) else nullcontext():
                texts = self._generate_alike(alike, quiet)
            answers.update(zip(indices, texts, strict=True))
        return answers

    def _generate_alike(self, requests: list[Instance], quiet: bool) -> list[str]:
        """Answer requests that have the same generation settings."""
        gen_kwargs = requests[0].args[1]
        settings = generation.Settings.of(self, gen_kwargs)
        tokens = {r.args[0]: self._fitted(r, settings.max_tokens) for r in requests}
        contrast = self.steering.contrast
        if not (settings.is_greedy and self.options.fast and all(tokens.values())):
            if contrast:
                raise self._cannot_contrast(
                    "this model or these settings: it needs the fast decoder"
                )
            return list(super().generate_until(requests, quiet))

        if timed := [r for r in requests if getattr(r, "timing", None) is not None]:
            runs = self._runs(timed, tokens)
            timing = time_tokens(self, self.steering, runs, settings, self._budget)
            for request in timed:
                request.timing = timing
            return [""] * len(requests)

        memory = {} if self._memory is None else self._memory
        setting = (self.steering.effect, repr(gen_kwargs))
        new = list({r.args[0]: r for r in requests if (setting, r.args[0]) not in memory}.values())
        bar = tqdm(total=len(new), desc="Generating", leave=False, disable=quiet or self.rank > 0)

        def keep(index: int, text: str) -> None:
            memory[setting, new[index].args[0]] = text
            self.cache_hook.add_partial("generate_until", new[index].args, text)
            bar.update()

        with bar, self.steering.hooks():
            runs, ended = self._runs(new, tokens), getattr(requests[0], "ended", None)
            generation.answer(self, runs, settings, self._budget, keep, contrast, ended)
        return [memory[setting, request.args[0]] for request in requests]

    def _runs(
        self, requests: list[Instance], tokens: dict[str, list[int]]
    ) -> list[list[list[int]]]:
        runs = [[tokens[request.args[0]] for request in requests]]
        if self.steering.contrast:
            runs.append([generation.encode(self, self._without_context(r)) for r in requests])
        return runs

    def _without_context(self, request: Instance) -> str:
        if not isinstance(request, Request) or request.without_context is None:
            raise self._cannot_contrast(f"{request.task_name}, whose prompts mark no context")
        return request.without_context

    def _fitted(self, request: Instance, new_tokens: int) -> list[int]:
        """A prompt's tokens. Another task's long one is cut as in `HFLM`, and counted."""
        tokens = generation.encode(self, request.args[0])
        room = self.max_length - (new_tokens if self.backend == "causal" else 0)
        if len(tokens) <= room:
            return tokens
        problem = (
            f"A prompt of {request.task_name} has {len(tokens)} tokens, and the model has room "
            f"for {max(room, 0)} (max_length {self.max_length}, less {new_tokens} for the answer)."
        )
        if isinstance(request, Request) or room <= 0:
            raise PH3Error(
                f"{problem} Cutting it would lose its context. Raise max_length, shorten the "
                "prompt, or use a model with a longer window."
            )
        self._count_truncated(problem)
        return (tokens[: self.tokenizer.model_max_length] if self.truncation else tokens)[-room:]

    def gather_object(self, obj: Any, dst: int = 0) -> Any:
        """lm-eval expects each metric from each process, and one may have seen no known fact."""
        gathered = super().gather_object(obj, dst)
        for tasks in gathered or ():
            for name, metrics in tasks.items() if isinstance(tasks, dict) else ():
                if isinstance(metrics, dict):
                    tasks[name] = defaultdict(list, metrics)
        return gathered

    @cached_property
    def weights_digest(self) -> str:
        return loaded_digest(self.model, self.tokenizer)

    def _count_edits(self) -> list[object]:
        """This changes when a weight or setting is changed after loading."""
        weights = [(id(w), w.is_inference() or w._version) for w in self.model.parameters()]
        return [weights, self.model.config.to_json_string(), self.tokenizer.chat_template]

    def fingerprint(self) -> str:
        """A hash of the weights, and of everything else but the steering that shapes answers."""
        is_as_loaded = self._files and self._edits == self._count_edits()
        weights = self._files if is_as_loaded else loaded_digest(self.model, self.tokenizer)
        settings = {key: value for key, value in self.load_args.items() if key != "tokenizer"}
        generating = self.model.generation_config.to_json_string()
        return digest(weights, self.model.dtype, generating, arguments_digest("ph3", settings))

    def set_cache_hook(self, cache_hook: CacheHook) -> None:
        """lm-eval keys `--use_cache` by the request alone, so add the model and the steering."""
        super().set_cache_hook(cache_hook)
        if cache_hook.dbdict is None:
            return
        model = self.fingerprint()

        def encode_key(key: str) -> str:
            self._fit_to_evaluation()
            return f"{model} {self.steering.effect} {key}"

        cache_hook.dbdict.encode_key = encode_key

    def record(self) -> dict[str, Any]:
        ours = {"version": version("ph3-eval"), "truncated_prompts": self.truncated}
        return ours | self.steering.record()

    def get_model_info(self) -> dict[str, Any]:
        return dict(super().get_model_info()) | {"ph3": self.record()}
