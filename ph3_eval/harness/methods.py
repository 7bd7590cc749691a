"""How `compare` names methods: `base`, `memory`, `context:k=3+prompt`, `cad:alpha=0.5`."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.heads.mask import check_k, check_strength, load_mask
from ph3_eval.heads.names import NAMES, PRUNING, is_file_name, mask_name

_BOTH_WAYS = {
    name: (mask_name(name, "memory"), mask_name(name, "context"))
    for name in ("ph3", "gradient", "gates", "juice", "random", "prompt")
}
_BASELINES = ("base", "prompt", "gradient", "ph3", "cad", "adacad", "context+prompt")
SETS = {"baselines": _BASELINES, "all": (*_BASELINES, "random", "juice", "gates")}
_SYNTAX = re.compile(r"(?P<name>.*?)(?::(?P<key>\w+)=(?P<value>[^+]*))?(?P<prompt>\+prompt)?")


@dataclass(frozen=True)
class Method:
    label: str
    mask: str | None = None
    k: float | None = None
    strength: float | None = None
    decoding: Literal["cad", "adacad"] | None = None
    alpha: float | None = None
    instruction: str | None = None


def parse_methods(labels: list[str]) -> list[Method]:
    expanded = (part for label in labels for part in SETS.get(label, [label]))
    single = (part for label in expanded for part in _directions(label))
    return [_parse(label) for label in dict.fromkeys(single)]


def _directions(label: str) -> list[str]:
    name = re.split("[:+]", label)[0]
    return [each + label.removeprefix(name) for each in _BOTH_WAYS.get(name, [name])]


def _parse(label: str) -> Method:
    parts = _SYNTAX.fullmatch(label)
    name = parts["name"] if parts else label
    plain = {
        "base": Method(label),
        "prompt-memory": Method(label, instruction="memory"),
        "prompt-context": Method(label, instruction="context"),
        "cad": Method(label, decoding="cad"),
        "adacad": Method(label, decoding="adacad"),
    } | {mask: Method(label, mask=mask) for mask in NAMES}
    if not parts or (name not in plain and not is_file_name(name)):
        raise unknown_name("method", name, [*plain, *_BOTH_WAYS, *SETS])
    method = plain.get(name, Method(label, mask=name))
    target = NAMES[name][1] if name in NAMES else load_mask(name).target if method.mask else None
    if parts["key"]:
        method = _with_setting(method, parts["key"], parts["value"])
    if parts["prompt"]:
        if method.instruction or not (target or method.decoding):
            raise PH3Error(f"In {label!r}, +prompt needs CAD or a mask that names its target.")
        method = replace(method, instruction=target or "context")
    return method


def _with_setting(method: Method, key: str, text: str) -> Method:
    try:
        value = float(text)
    except ValueError:
        raise PH3Error(
            f"In {method.label!r}, {key} must be a number, and the only setting."
        ) from None
    if key == "k" and method.mask:
        check_k(value)
        if method.mask in NAMES and NAMES[method.mask][0] not in PRUNING:
            raise PH3Error(f"In {method.label!r}: this mask has no k. Use :strength= instead.")
        return replace(method, k=value)
    if key == "strength" and method.mask:
        check_strength(value)
        return replace(method, strength=value)
    if key == "alpha" and method.decoding == "cad" and 0 <= value < float("inf"):
        return replace(method, alpha=value)
    raise PH3Error(
        f"In {method.label!r}: a mask takes :k=PERCENT or :strength=, and cad :alpha= from 0 up."
    )
