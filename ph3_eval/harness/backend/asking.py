"""Putting our prompts to any lm-eval backend, so that each is read whole and can be finished."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lm_eval.models.huggingface import HFLM

from ph3_eval.conflicts.answers.decision import decision_of, with_decision
from ph3_eval.conflicts.answers.replies import (
    THOUGHT_MARKERS,
    Continuation,
    Cut,
    RunOn,
    follow_on,
    has_thought,
    in_thought,
    opens_thought,
)
from ph3_eval.conflicts.answers.thought import without_thought
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend import bos
from ph3_eval.harness.backend.generation import NEVER_CUT, encode, too_long
from ph3_eval.harness.backend.request import Request

CHAT_TOKENS, SERVER_TOKENS, THOUGHT_TOKENS = 256, 1536, 4096
LIMIT_KEYS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
_CHANNEL = "<|channel|>"  # gpt-oss names one before it answers, whatever it is told
# A checkpoint's own penalties also cover the prompt, so they would punish the context's answer.
_NO_PENALTY = {"repetition_penalty": 1.0, "no_repeat_ngram_size": 0, "num_beams": 1}
_NOT_GREEDY = {
    *("do_sample", "temperature", "top_k", "top_p", "min_p", "typical_p", "penalty_alpha"),
    *("frequency_penalty", "presence_penalty", "length_penalty", *_NO_PENALTY),
}


@contextmanager
def own_token_limit(backend: Any) -> Iterator[None]:
    """In `HFLM`, a checkpoint's max_new_tokens overrides a request's limit. Not so in here."""
    if (own := checkpoint_limit(backend)) is None:
        yield
        return
    backend.model.generation_config.max_new_tokens = None
    try:
        yield
    finally:
        backend.model.generation_config.max_new_tokens = own


def _checkpoint_setting(backend: Any, name: str) -> Any:
    model = backend.model if isinstance(backend, HFLM) else None
    return getattr(getattr(model, "generation_config", None), name, None)


def checkpoint_limit(backend: Any) -> int | None:
    limit: int | None = _checkpoint_setting(backend, "max_new_tokens")
    return limit


def template_source(backend: Any) -> str:
    return str(getattr(getattr(backend, "tokenizer", None), "chat_template", None) or "")


def is_told_not_to_think(backend: Any) -> bool:
    own = {"enable_thinking": getattr(backend, "enable_thinking", None)}
    return (own | (getattr(backend, "chat_template_args", None) or {}))["enable_thinking"] is False


@dataclass(frozen=True)
class Asker:
    """One task's way with one backend. Outside an evaluation there is no backend to fit to."""

    task: str
    settings: dict[str, Any]
    backend: Any = None
    chat: bool = False
    limit_is_fixed: bool = False
    """The user gave the token limit, so it is never raised."""
    declines_bos: bool = False
    """The user gave add_bos_token=False."""

    @cached_property
    def _window(self) -> int | None:
        """The tokens beyond which the backend would cut a prompt. A server refuses by itself."""
        counts = getattr(self.backend, "tokenized_requests", True) and self._tokenizer
        return getattr(self.backend, "max_length", None) if counts else None

    @cached_property
    def _tokenizer(self) -> Any:
        has_one = getattr(self.backend, "tokenizer", None) is not None
        own = getattr(self.backend, "tok_encode", None) if has_one else None
        return None if own is None or isinstance(own("."), str) else own  # a chat server's is text

    @property
    def _is_server(self) -> bool:
        return hasattr(self.backend, "base_url")

    @property
    def strips_thought(self) -> bool:
        return getattr(self.backend, "think_end_token", None) is not None

    def _tokens(self, prompt: str) -> list[int]:
        is_hf = isinstance(self.backend, HFLM)
        return encode(self.backend, prompt) if is_hf else list(self._tokenizer(prompt))

    def _too_long(self, length: int, room: int) -> PH3Error:
        return PH3Error(f"{too_long(self.task, length, room, self._window or 0)} {NEVER_CUT}")

    def check_scored_text(self, context: str, continuation: str) -> None:
        """Refuse a log-likelihood request that the backend would cut."""
        if self._window is not None:
            text = context + continuation
            # The last token is predicted, not read; an empty context becomes a token.
            length = len(self._tokens(text)) - 1 if context else self._count(text)
            if length > self._window:
                raise self._too_long(int(length), self._window)

    def _limit(self, prompt: Any, wanted: int) -> int:
        """As near to `wanted` as the window allows, and never under the task's own limit."""
        least: int = self.settings["max_gen_toks"]
        wanted = least if self.limit_is_fixed else max(least, wanted)
        if self._window is None or not isinstance(prompt, str):
            return wanted
        length = len(self._tokens(prompt))
        if getattr(self.backend, "backend", None) == "seq2seq":
            if length > self._window:
                raise self._too_long(length, self._window)
            return min(wanted, self._window)
        if (room := self._window - length) < least:
            raise self._too_long(length, self._window - least)
        # In steps, since only requests with one limit share a batch.
        return min(wanted, room - (room - least) % 16)

    def arguments(self, prompt: Any, closed_book: bool = False) -> tuple[Any, dict[str, Any]]:
        """Those of a generation request. A closed-book one is greedy whatever the user asks."""
        settings = dict(self.settings)
        if closed_book:
            settings = {k: v for k, v in settings.items() if k not in _NOT_GREEDY}
            settings["do_sample"] = False
        for name, neutral in _NO_PENALTY.items():  # never sent to a server, which may refuse it
            if _checkpoint_setting(self.backend, name) not in (None, neutral):
                settings.setdefault(name, neutral)
        thinks = self.strips_thought or _opened(prompt)
        # A server may spend tokens on thought that it does not show.
        usual = SERVER_TOKENS if self._is_server else CHAT_TOKENS
        wanted = THOUGHT_TOKENS if thinks else usual * self.chat
        until = {"until": list(settings["until"])}  # a backend may add to it
        return prompt, settings | until | {"max_gen_toks": self._limit(prompt, wanted)}

    def ended(self, prompt: Any) -> Callable[[str], bool] | None:
        """Whether the rest of an output no longer matters, where that can be seen from it."""
        return None if self.chat or self.strips_thought or _opened(prompt) else _has_follow_on

    def check_thought_is_seen(self) -> None:
        """`HFLM` drops special tokens, so it would run thought and answer together."""
        backend = self.backend
        if not (self.chat and isinstance(backend, HFLM)) or self.strips_thought:
            return
        for _, closing in THOUGHT_MARKERS:
            if is_told_not_to_think(backend) or closing not in str(backend.chat_template(True)):
                continue
            tokens = backend.tok_encode(closing, add_special_tokens=False)
            if not backend.tok_decode(tokens).strip():
                raise PH3Error(
                    f"This model ends its thought with {closing}, which lm-eval removes from its "
                    f"output. Add think_end_token={tokens[-1]} or enable_thinking=False to the "
                    "model's arguments."
                )

    def check_bos(self) -> None:
        if self._window is not None and not self.declines_bos:
            bos.check_plain_text(self.task, self.backend, self._tokens)

    def doubled_bos(self, prompt: Any) -> str:
        is_seen = self._window is not None and isinstance(prompt, str)
        return bos.doubled(prompt, self.backend, self._tokens) if is_seen else ""

    def check_answers_at_once(self, prompt: str) -> None:
        """For an answer that is scored right after `prompt`, where thought must not be due."""
        template = template_source(self.backend) if self.chat else ""
        may_think = any(closing in template for _, closing in THOUGHT_MARKERS)
        is_due = (may_think and not is_told_not_to_think(self.backend)) or _CHANNEL in template
        if is_due or _opened(prompt):
            raise PH3Error(
                f"{self.task} scores the words that follow its prompt, and this model would first "
                "think. Add enable_thinking=False to its arguments. If the model or the backend "
                "ignores that, run the task without the chat template."
            )

    def _count(self, text: str) -> float:
        if self._tokenizer is None:  # a guess on the high side
            return max(len(text) / 3.2, len(text.split()) * 1.25)
        if isinstance(self.backend, HFLM):
            return len(self._tokenizer(text, add_special_tokens=False))
        return len(self._tokenizer(text))

    def read(self, arguments: Sequence[Any], output: str | None) -> str:
        """An output, marked if the token limit ended it. A base model's ends at a new question."""
        prompt, limit = arguments[0], arguments[1]["max_gen_toks"]
        text = output or ""
        # No backend says why it stopped, and text may encode in fewer tokens than were written.
        is_cut = bool(text) and self._count(text) >= limit - limit // 12
        if not self.strips_thought:
            text = (_opened(prompt) or "") + text
        elif is_cut and not in_thought(text) and (self.chat or follow_on(text) is None):
            text = THOUGHT_MARKERS[0][0] + text  # had the thought ended, it would have been removed
        if self.chat:
            return Cut(text) if is_cut else text
        end = follow_on(without_thought(text))
        return RunOn(text) if is_cut and end is None else Continuation(text[:end])

    def longer(self, arguments: Sequence[Any], output: str | None) -> tuple[Any, Any] | None:
        """The arguments to ask again with, if thought has used up the tokens."""
        prompt, settings = arguments
        text = self.read(arguments, output)
        # A server may keep a model's thought to itself, or send it with no opening marker.
        unseen = self._is_server and self.chat and (isinstance(text, Cut) or not text.strip())
        if unseen or in_thought(text) or (isinstance(text, Cut) and has_thought(text)):
            limit = self._limit(prompt, THOUGHT_TOKENS)
            if limit > settings["max_gen_toks"]:
                return prompt, settings | {"max_gen_toks": limit}
        return None

    def finished(self, lm: Any, requests: Sequence[Request], outputs: Sequence[Any]) -> list[str]:
        """Each output as it is read, after `lm` has finished those that were still in thought."""
        answered = [(r.args, output) for r, output in zip(requests, outputs, strict=True)]
        again = {
            index: requests[index].with_arguments(arguments)
            for index, each in enumerate(answered)
            if (arguments := self.longer(*each))
        }
        if again:
            with own_token_limit(self.backend):
                texts = lm.generate_until(list(again.values()))
            for (index, request), text in zip(again.items(), texts, strict=True):
                answered[index] = request.args, text
        replies = [with_decision(self.read(a, text), decision_of(text)) for a, text in answered]
        # A server's own template may open the thought, and then only its end shows.
        if self._is_server and (opening := next(filter(None, map(_opening_left_out, replies)), "")):
            return [
                opening + r if isinstance(r, Cut) and not has_thought(r) else r for r in replies
            ]
        return replies


def _opened(prompt: Any) -> str | None:
    return opens_thought(prompt) if isinstance(prompt, str) else None


def _opening_left_out(output: str) -> str | None:
    pairs = (pair for pair in THOUGHT_MARKERS if pair[1] in output)
    return next((opening for opening, _ in pairs if opening not in output), None)


def _has_follow_on(output: str) -> bool:
    return follow_on(output) is not None
