"""Making a task's prompts into requests, under the instructions and the template in force."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ph3_eval.conflicts.prompts import INSTRUCTIONS, Prompt
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend import (
    PH3LM,  # Loading one of our tasks registers `--model ph3`.
)
from ph3_eval.harness.backend.asking import LIMIT_KEYS, Asker, own_token_limit, template_source
from ph3_eval.harness.backend.evaluation import loaded_with
from ph3_eval.harness.backend.request import UNSTEERED, Request, with_digest
from ph3_eval.harness.tasks.documents import Doc, SharedTask
from ph3_eval.hashing import digest


def wrap(text: str, chat_template: Callable[..., str] | None, system: str | None = None) -> str:
    """A prompt as the model sees it."""
    if chat_template is None:
        return f"{system.rstrip()} {text}" if system else text
    messages = [{"role": "system", "content": system}] if system else []
    return chat_template([*messages, {"role": "user", "content": text}])


class RequestingTask(SharedTask):
    takes_instruction = uses_template = has_prompt = True
    instruction: str | None = None
    """That of --metadata, by its target."""
    backend: Any = None
    gen_kwargs: Mapping[str, Any] = {}
    """Those of the user's that change how it is answered. Any token limit does, by fixing it."""
    _limit_is_fixed = False
    _chat_template: Callable[..., str] | None = None
    _system: str | None = None

    @abstractmethod
    def prompts(self, doc: Doc) -> list[Prompt]: ...

    def is_known(self, doc: Doc, output: str) -> bool:
        """Whether a closed-book output shows that the model knows the document's fact."""
        return True

    def is_scored(self, doc: Doc, index: int, is_known: bool) -> bool:
        """Whether the reply to one of the prompts after the closed-book one counts."""
        return is_known

    def doc_to_text(self, doc: Doc, *_: Any) -> str:
        return self.prompts(doc)[-1].text

    def set_config(self, key: str, value: Any, update: bool = False) -> None:
        """lm-eval gives a task the user's --gen_kwargs through this."""
        if key == "generation_kwargs" and (names := [n for n in LIMIT_KEYS if n in value]):
            self._limit_is_fixed = True
            limit = {"max_gen_toks": value[names[0]]}
            if not isinstance(value[names[0]], int) or value[names[0]] < 1:
                raise PH3Error(f"{names[0]} must be a number of tokens, not {value[names[0]]!r}.")
            value = {k: v for k, v in value.items() if k not in names} | limit
        if key == "generation_kwargs" and isinstance(value.get("until"), str):
            value = value | {"until": [value["until"]]}
        if key == "generation_kwargs":
            own = (self.config.generation_kwargs or {}) | {"max_gen_toks": None}
            changes = {name: each for name, each in value.items() if each != own.get(name)}
            self.gen_kwargs = {**self.gen_kwargs, **changes}
        super().set_config(key, value, update)

    def bind(
        self, backend: Any, chat_template: Callable[..., str] | None, system: str | None = None
    ) -> None:
        """Make prompts and requests for this backend from now on."""
        self.backend, self._chat_template, self._system = backend, chat_template, system
        settings, chat = self.config.generation_kwargs or {}, chat_template is not None
        declines = (loaded_with() | (self.config.metadata or {})).get("add_bos_token") is False
        self.asker = Asker(
            self.config.task, settings, backend, chat, self._limit_is_fixed, declines
        )
        if chat_template and (bos := self.asker.doubled_bos(wrap(".", chat_template))):
            self._chat_template = lambda messages: chat_template(messages).removeprefix(bos)
        if system and chat and wrap(".", chat_template, system) == wrap(".", chat_template):
            raise PH3Error(
                "This model's chat template takes no system prompt, and lm-eval would drop it. Put "
                "its text into the task's own prompt."
            )
        if self.OUTPUT_TYPE == "generate_until":
            self.asker.check_thought_is_seen()
        if self.has_prompt and not (chat and self.uses_template):
            self.asker.check_bos()

    def dated_template(self) -> str | None:
        """A hash of the chat template as it is filled in today, if it may hold the date."""
        has_date = self.uses_template and "strftime_now" in template_source(self.backend)
        is_dated = has_date and self._chat_template
        return digest(wrap("", self._chat_template)) if is_dated else None

    @property
    def instruction_text(self) -> str:
        """That of --metadata, which works on any backend, or of the `ph3` backend's method."""
        is_ours = isinstance(self.backend, PH3LM) and self.takes_instruction
        texts = (
            INSTRUCTIONS.get(self.instruction or ""),
            is_ours and self.backend.steering.instruction,
        )
        return "".join(f"{text} " for text in texts if text)

    def wrapped(self, text: str) -> str:
        """A prompt with the system prompt and the chat template in force."""
        system = "\n\n".join(filter(None, (self._system, self.config.description)))
        return wrap(text, self._chat_template, system)

    def instructed(self, text: str) -> str:
        return self.wrapped(self.instruction_text + text)

    def fewshot_docs(self) -> None:
        return None

    def fewshot_context(self, doc: Doc, *_: Any, **__: Any) -> str:
        return ""  # `construct_requests` makes each of a document's prompts

    def request(
        self, prompt: Prompt, doc: Doc | None = None, index: int = 0, metadata: Any = None
    ) -> Request:
        bare = prompt.without_context
        is_closed = bare is None
        text = wrap(prompt.text, self._chat_template) if is_closed else self.instructed(prompt.text)
        _, settings = self.asker.arguments(text, is_closed)
        bare = None if bare is None else self.instructed(bare)
        if isinstance(self.backend, PH3LM):
            steered = with_digest(settings, bare, self.backend.steering)
            settings = settings | {UNSTEERED: True} if is_closed else steered
        return Request(
            *("generate_until", doc or {}, (text, settings), index),
            metadata=metadata or (self.config.task, None, 1),
            closed_book=is_closed,
            without_context=bare,
            ended=self.asker.ended(text),
        )

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        prompts = enumerate(self.prompts(doc))
        first, *rest = (self.request(p, doc, i, kwargs.get("metadata")) for i, p in prompts)
        for request in rest if first.closed_book else ():
            request.needed = partial(self._needed, doc, request.idx, first.args)
        return [first, *rest]

    def _needed(
        self, doc: Doc, index: int, closed_book: tuple[str, Any], recalled: dict[str, str]
    ) -> bool:
        output = recalled.get(closed_book[0])
        if output is None or self.asker.longer(closed_book, output):
            return True
        return self.is_scored(doc, index, self.is_known(doc, self.asker.read(closed_book, output)))

    def answer(self, lm: Any, requests: list[Request]) -> list[str]:
        """Replies to requests that lm-eval has not made itself."""
        with own_token_limit(self.backend):
            outputs = lm.generate_until(list(requests)) if requests else []
        return self.asker.finished(lm, requests, outputs)
