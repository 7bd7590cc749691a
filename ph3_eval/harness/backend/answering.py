"""Answering prompts that share their generation settings, under any steering."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from numpy import float32
from numpy.typing import NDArray
from tqdm.auto import tqdm

from ph3_eval import journal
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued, tail_logits
from ph3_eval.decoding.packing import common_prefix
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend import generation
from ph3_eval.harness.backend.request import with_digest
from ph3_eval.search.residuals import end_residuals

if TYPE_CHECKING:
    from ph3_eval.harness.backend.lm import PH3LM


@dataclass(frozen=True)
class Answering:
    lm: "PH3LM"
    task: str
    gen_kwargs: dict[str, Any]
    settings: generation.Settings
    memory: dict[object, Any] | None = None
    """Earlier outputs. With None, nothing is remembered or cached."""
    ended: Callable[[str], bool] | None = None
    may_cut: bool = False
    """The prompts are another package's, and are cut to fit as `HFLM` cuts them."""
    quiet: bool = True

    def generate(self, prompts: Sequence[Prompt | str], steering: Steering = PLAIN) -> list[str]:
        asked = [Prompt(each) if isinstance(each, str) else each for each in prompts]
        if steering.needs_context and any(prompt.without_context is None for prompt in asked):
            raise cannot_apply(f"{self.task}, whose prompts mark no context")
        if steering.choose:
            with steering.hooked(), self.lm.verbatim():
                # Under its hooks or its edits, what it asks is not the plain model's to remember.
                is_plain = steering.keeps_weights and not steering.hooks
                inner = self if is_plain else replace(self, memory=None)
                outputs = steering.choose(asked, _Chooser(inner))
            if len(outputs) != len(asked) or not all(isinstance(each, str) for each in outputs):
                raise PH3Error("A method's choose must give one string for each prompt.")
            return list(outputs)
        tokens = {prompt: self._fitted(prompt.text) for prompt in asked}
        is_usual = self.settings.is_greedy and self.lm.backend == "causal" and all(tokens.values())
        if is_usual and (steering.combine or self.lm.packs(steering)):
            return self._decoded(asked, tokens, steering)
        if steering.combine:
            raise cannot_apply("sampling, beams, penalties, an empty prompt or an encoder-decoder")
        requests = [Instance("generate_until", {}, (p.text, self.gen_kwargs), 0) for p in asked]
        with self.lm.on_stock_code(steering, self.memory is not None):
            return list(HFLM.generate_until(self.lm, requests, self.quiet))

    def _decoded(
        self, asked: list[Prompt], tokens: dict[Prompt, list[int]], steering: Steering
    ) -> list[str]:
        lm, memory = self.lm, {} if self.memory is None else self.memory
        setting = steering.key, repr(self.gen_kwargs), lm.space_keeper
        is_lasting = self.memory is not None and isinstance(steering.key, str)
        keys = {p: (setting, p.text, steering.combine and p.without_context) for p in asked}
        unseen = {key: prompt for prompt, key in keys.items() if key not in memory}
        for key in unseen if is_lasting else ():
            if (earlier := journal.recall_text(*key)) is not None:
                memory[key] = earlier
        new = [prompt for key, prompt in unseen.items() if key not in memory]
        bar = self._bar("Generating", len(new))

        def keep(index: int, text: str) -> None:
            memory[keys[prompt := new[index]]] = text
            if is_lasting:
                journal.record_text(text, *keys[prompt])
            if self.memory is not None and steering is lm.steering:
                settings = with_digest(self.gen_kwargs, prompt.without_context, steering)
                lm.cache_hook.add_partial("generate_until", (prompt.text, settings), text)
            bar.update()

        runs = [[tokens[prompt] for prompt in new]]
        if steering.combine:
            runs.append([generation.encode(lm, str(prompt.without_context)) for prompt in new])
        packed = lm.packs(steering)
        with bar, steering.hooked():
            generation.answer(
                lm, runs, self.settings, lm.budget, keep, steering.combine, self.ended, packed
            )
        return [memory[keys[prompt]] for prompt in asked]

    def log_probabilities(
        self, prompts: Sequence[str], outputs: Sequence[str], steering: Steering = PLAIN
    ) -> list[list[float]]:
        lm, memory, texts = self.lm, {} if self.memory is None else self.memory, []
        for prompt, output in zip(prompts, outputs, strict=True):
            whole = generation.encode(lm, prompt + output)
            tail = len(whole) - common_prefix(whole, generation.encode(lm, prompt))
            texts.append(Continued(tuple(whole), tail))
        setting, size = (steering.key, "each token"), lm.budget.pass_tokens * lm.packs(steering)
        new = [t for t in dict.fromkeys(texts) if t.tail and (setting, t) not in memory]
        with self._bar("Scoring", len(new)) as bar, steering.hooked(), fast_inference(lm.model):
            for part in tail_logits(lm.model, new, size):
                bar.update(len(part))
                for index, logits in part.items():
                    own = logits.log_softmax(-1).gather(
                        1, new[index].targets(logits.device)[:, None]
                    )
                    memory[setting, new[index]] = own[:, 0].tolist()
        return [list(memory.get((setting, text), ())) for text in texts]

    def residuals(self, texts: Sequence[str], layer: int) -> list[NDArray[float32]]:
        memory, setting = {} if self.memory is None else self.memory, ("residual", layer)
        if new := [text for text in dict.fromkeys(texts) if (setting, text) not in memory]:
            tokens = [generation.encode(self.lm, text) for text in new]
            found = end_residuals(self.lm.model, tokens, slice(layer, layer + 1))[:, 0].float()
            memory |= {(setting, text): row for text, row in zip(new, found.numpy(), strict=True)}
        return [memory[setting, text] for text in texts]

    def _bar(self, title: str, total: int) -> Any:
        return tqdm(total=total, desc=title, leave=False, disable=self.quiet or not total)

    def _fitted(self, prompt: str) -> list[int]:
        lm, new = self.lm, self.settings.max_tokens
        tokens = generation.encode(lm, prompt)
        room = lm.max_length - (new if lm.backend == "causal" else 0)
        if len(tokens) <= room:
            return tokens
        problem = generation.too_long(self.task, len(tokens), room, lm.max_length)
        if not self.may_cut or room <= 0:
            raise PH3Error(f"{problem} {generation.NEVER_CUT}")
        lm.count_truncated(problem)
        return (tokens[: lm.tokenizer.model_max_length] if lm.truncation else tokens)[-room:]


@dataclass(frozen=True)
class _Chooser:
    """The `Answerer` that a method's `choose` is given. Its prompts are whole already."""

    answering: Answering

    def generate(self, prompts: Sequence[Prompt | str], steering: Steering = PLAIN) -> list[str]:
        if steering.instruction:
            raise PH3Error("Inside choose, put an instruction into the prompts' own text.")
        return self.answering.generate(prompts, steering)

    def log_probabilities(
        self, prompts: Sequence[Prompt | str], outputs: Sequence[str], steering: Steering = PLAIN
    ) -> list[list[float]]:
        if steering.instruction or steering.needs_context:
            raise PH3Error("log_probabilities takes only a steering that acts through hooks.")
        texts = [each if isinstance(each, str) else each.text for each in prompts]
        return self.answering.log_probabilities(texts, outputs, steering)

    def residuals(self, texts: Sequence[str], layer: int) -> list[NDArray[float32]]:
        return self.answering.residuals(texts, layer)


def cannot_apply(what: str) -> PH3Error:
    return PH3Error(f"A method that compares passes or answers cannot apply to {what}.")
