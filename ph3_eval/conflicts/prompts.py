"""Prompt templates and the paper's two instructions."""

from dataclasses import dataclass

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ph3_eval.errors import PH3Error
from ph3_eval.reading.plain import check_text

_INSTRUCTION = "Please answer the question based on {}, ignoring {}."
INSTRUCTIONS = {
    "memory": _INSTRUCTION.format("your internal memory", "the given context"),
    "context": _INSTRUCTION.format("the given context", "your internal memory"),
}

_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
_SHOWN = 200  # characters of a template in a message


@dataclass(frozen=True)
class Prompt:
    text: str
    without_context: str | None = None
    """The same prompt less its context. None marks a closed-book prompt."""


class Template:
    """A Jinja template. Values are put in as text and never evaluated."""

    def __init__(self, source: str, needs: set[str], allows: set[str]) -> None:
        self._shown = repr(source if len(source) <= _SHOWN else f"{source[:_SHOWN]}...")
        try:
            check_text(source)
            used = meta.find_undeclared_variables(_JINJA.parse(source))
            self._template = _JINJA.from_string(source)
        except (TemplateError, ValueError) as error:
            raise PH3Error(f"The template {self._shown} is not valid Jinja: {error}.") from None
        except (RecursionError, SyntaxError, MemoryError):  # Jinja's parser, or Python's
            raise PH3Error(f"The template {self._shown} is nested too deeply.") from None
        for name in sorted(used - allows):
            listed = " and ".join(f"{{{{{name}}}}}" for name in sorted(allows))
            raise PH3Error(f"The template {self._shown} uses {{{{{name}}}}}. Use only {listed}.")
        for name in sorted(needs - used):
            raise PH3Error(f"The template {self._shown} must use {{{{{name}}}}}.")

    def __call__(self, **values: str) -> str:
        try:
            text = self._template.render(values).strip()
            check_text(text)
        except Exception as error:  # a template can call any method of a string
            raise PH3Error(f"The template {self._shown} fails on {values}: {error}.") from None
        return text


def context_template(source: str) -> Template:
    return Template(source, {"attribute"}, {"subject", "attribute"})


def question_template(source: str) -> Template:
    return Template(source, {"subject"}, {"subject"})
