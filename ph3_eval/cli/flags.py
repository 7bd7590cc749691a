"""Command-line flags made from the methods' own option classes."""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from typing import Annotated, Any, TypeVar, get_args

from pydantic.fields import FieldInfo
from typer import Option

from ph3_eval.methods.base import MethodOptions

Command = TypeVar("Command", bound=Callable[..., None])


def with_flags(classes: Mapping[str, type[MethodOptions]]) -> Callable[[Command], Command]:
    """Give a command, in place of its `**options`, a flag for each field of these classes."""
    fields: dict[str, dict[str, FieldInfo]] = {}
    for method, options in classes.items():
        for name, field in options.model_fields.items():
            fields.setdefault(name, {})[method] = field

    def decorate(command: Command) -> Command:
        own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [_flag(name, by_method) for name, by_method in fields.items()]
        command.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
        command.__annotations__ |= {parameter.name: parameter.annotation for parameter in added}
        return command

    return decorate


def _flag(name: str, by_method: Mapping[str, FieldInfo]) -> Parameter:
    """It is None unless given, so that each method keeps its own default."""
    helps: dict[str, list[str]] = {}
    for method, field in by_method.items():
        default = "" if field.default is None else f" By default {field.default}."
        helps.setdefault(f"{field.description or ''}{default}", []).append(method)
    text = " ".join(f"For {', '.join(methods)}: {each}" for each, methods in helps.items())
    kind: Any = next(iter(by_method.values())).annotation
    kind = kind if type(None) in get_args(kind) else kind | None
    annotation = Annotated[kind, Option(help=text, rich_help_panel="Options of the methods")]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
