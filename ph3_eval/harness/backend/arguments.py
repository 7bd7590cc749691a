"""The `ph3` backend's own arguments, which are checked before the model is loaded."""

from dataclasses import replace
from typing import Any

from pydantic import PositiveInt

from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.methods.base import MaskMethod, MethodOptions
from ph3_eval.methods.choice import Choice, parse_mask, parse_method
from ph3_eval.methods.registry import METHODS

# The arguments that choose a method, and then every built-in method's options.
_OPTIONS = {option for method in METHODS.values() for option in method.Options.model_fields}
METHOD_ARGUMENTS = {"method", "mask", "decoding", *_OPTIONS}


class BackendOptions(MethodOptions):
    transfer: bool = False
    """Accept a mask that was made for other weights, or with another use of the chat template."""
    batch_tokens: PositiveInt | None = None
    """The most tokens whose keys and values are held at once."""
    skip_unknown: bool = False
    """Leave unanswered the conflict prompts of unknown facts, which no score uses."""
    fast: bool = True
    """If false, generate with `HFLM`'s own code."""


def take_ours(arguments: dict[str, Any]) -> tuple[BackendOptions, Choice | None]:
    """Remove our arguments from `arguments`, and give what they ask for."""
    own = {key: arguments.pop(key) for key in BackendOptions.model_fields if key in arguments}
    given = {key: v for key in METHOD_ARGUMENTS if (v := arguments.pop(key, None)) is not None}
    choices = [
        parse(given.pop(key))
        for key, parse in (("method", parse_method), ("mask", parse_mask), ("decoding", _decoding))
        if key in given
    ]
    for option, value in given.items():
        takers = [i for i, c in enumerate(choices) if option in c.method.Options.model_fields]
        if not (takers or (choices and _is_for_masks(option))):
            raise PH3Error(f"{option}= needs {_needs(option)} too.")
        index = next(iter(takers), 0)
        choices[index] = choices[index].with_options({option: value})
    chosen = None
    for choice in reversed(choices):
        chosen = (
            replace(choice, plus=chosen) if chosen and not choice.plus else _alone(choice, chosen)
        )
    return BackendOptions.parse(own, "the ph3 backend"), chosen


def _alone(choice: Choice, later: Choice | None) -> Choice:
    if later:
        raise PH3Error(f"method={choice.text} cannot be joined with {later.text} as well.")
    return choice


def _decoding(name: object) -> Choice:
    unmasked = {name: m for name, m in METHODS.items() if not isinstance(m, MaskMethod)}
    names = [name for name, m in unmasked.items() if len(m.targets) == 1 or m.chooses_source]
    if name not in names:
        raise unknown_name("decoding", str(name), names)
    return parse_method(str(name))


def _is_for_masks(option: str) -> bool:
    return _needs(option) == "mask="


def _needs(option: str) -> str:
    owner = next(method for method in METHODS.values() if option in method.Options.model_fields)
    if isinstance(owner, MaskMethod):
        return "method=" if owner.chooses_source else "mask="
    return f"decoding={owner.name}"
