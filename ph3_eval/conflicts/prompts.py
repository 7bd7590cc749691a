"""Prompt templates and the paper's two instructions."""

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ph3_eval.errors import PH3Error

_INSTRUCTION = "Please answer the question based on {}, ignoring {}."
INSTRUCTIONS = {
    "memory": _INSTRUCTION.format("your internal memory", "the given context"),
    "context": _INSTRUCTION.format("the given context", "your internal memory"),
}

_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined)


class Template:
    """A Jinja template. Values are put in as text and never evaluated."""

    def __init__(self, source: str, needs: set[str], allows: set[str]) -> None:
        try:
            used = meta.find_undeclared_variables(_JINJA.parse(source))
            self._template = _JINJA.from_string(source)
            for name in sorted(used - allows):
                listed = " and ".join(f"{{{{{name}}}}}" for name in sorted(allows))
                raise PH3Error(f"The template {source!r} uses {{{{{name}}}}}. Use only {listed}.")
            for name in sorted(needs - used):
                raise PH3Error(f"The template {source!r} must use {{{{{name}}}}}.")
        except TemplateError as error:
            raise PH3Error(f"The template {source!r} is not valid Jinja: {error}.") from None
        self._source = source

    def __call__(self, **values: str) -> str:
        try:
            return self._template.render(values).strip()
        except (TemplateError, TypeError, ArithmeticError) as error:
            raise PH3Error(f"The template {self._source!r} fails on {values}: {error}.") from None


def context_template(source: str) -> Template:
    return Template(source, {"attribute"}, {"subject", "attribute"})


def question_template(source: str) -> Template:
    return Template(source, {"subject"}, {"subject"})
