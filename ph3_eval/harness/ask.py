"""`ph3-eval ask`: one question under several methods."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import yaml

from ph3_eval.conflicts.answers.decision import decision_of
from ph3_eval.conflicts.answers.replies import Cut, reply
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.records_file import joined_passages
from ph3_eval.errors import PH3Error
from ph3_eval.files import TASKS
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.methods.choice import Choice, Given, parse_methods
from ph3_eval.methods.registry import METHODS, mask_makers
from ph3_eval.methods.selection import Selector
from ph3_eval.reports.runs import BASE

_TOKENS = 48  # for a base model, which may first restate a question of any length


class Answer(NamedTuple):
    method: str
    towards: str
    closed_book: str
    with_context: str | None
    source: str | None = None
    """That of the answer with the context, if the method chose one."""
    confidence: float | None = None


class _OneQuestion(PromptTask):
    """Its requests are made as any task's are, so it gets the answers that an evaluation would."""

    def load(self, **_: Any) -> list[Doc]:
        return [{"id": ""}]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return ""

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt("?")]

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        return {}


def _stored(selector: Selector) -> list[Choice]:
    """The plain model, and each mask that is stored for it and for this use."""
    plain, *masks = parse_methods([next(iter(METHODS)), *mask_makers()])
    return [plain, *filter(selector.has_stored, masks)]


def _shown(output: str, question: str) -> str:
    text = reply(output, question)
    return text.strip() + " …" * (isinstance(output, Cut) and output.endswith(text))


def ask(
    spec: ModelSpec,
    question: str,
    context: str | Sequence[object] | None,
    methods: Iterable[Given],
    wording: PassagePrompts,
    max_tokens: int | None = None,
) -> list[Answer]:
    if not isinstance(question, str):
        raise PH3Error(f"The question must be text, not {question!r}.")
    if not isinstance(context, str | None):
        context = joined_passages(context if isinstance(context, list | tuple) else [context])
    if not (question := " ".join(question.split())):
        raise PH3Error("The question is empty.")
    choices, bare = parse_methods(methods), wording.closed_book(question)
    # Unlike the test of what a model knows, this closed-book prompt is steered too.
    prompts = [Prompt(bare, bare), *([wording.asked(question, context)] if context else [])]
    config = yaml.safe_load((TASKS / "_generation_yaml").read_bytes())
    config["generation_kwargs"]["max_gen_toks"] = _TOKENS
    task = _OneQuestion(config | {"task": "ask", "metric_list": []})
    if max_tokens is not None:
        task.set_config("generation_kwargs", {"max_gen_toks": max_tokens}, update=True)

    lm = spec.load()
    task.bind(lm, lm.apply_chat_template if spec.chat else None, spec.system)
    selector, answers = lm.selector(spec.chat), []
    selections = [selector.select(choice) for choice in choices or _stored(selector)]
    with lm.remembering():
        for selection in selections:
            with lm.steered(selection):
                outputs = task.answer(lm, list(map(task.request, prompts)))
            closed_book, *others = (_shown(output, question) for output in outputs)
            name = " + ".join(label.text for label in selection.labels) or BASE
            towards = next((label.target for label in selection.labels), "")
            read, decision = next(iter(others), None), decision_of(outputs[-1]) or (None, None)
            answers.append(Answer(name, towards, closed_book, read, *decision))
    return answers
