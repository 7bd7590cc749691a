"""Methods as users name them: `base`, `memory`, `context:k=3+prompt`, a file, `module:Class`."""

import pkgutil
import re
import runpy
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ph3_eval.conflicts.facts import Source
from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.heads.mask import Mask, load_mask
from ph3_eval.methods.adapter import Adapter, is_adapter
from ph3_eval.methods.base import MaskMethod, Method
from ph3_eval.methods.pruning import Pruning
from ph3_eval.methods.registry import METHODS, SETS

Given = str | Path | Method | Mask
_SETTINGS = re.compile(r"(?::\w+=[^:]*)*$")
_IMPORT = re.compile(r"(?P<module>.+\.py|[\w.]+):(?P<attribute>[\w.]+)|\w+(\.\w+)+")


@dataclass(frozen=True)
class Choice:
    """One method in one direction, with its options."""

    text: str
    """As it was typed."""
    method: Method
    target: Source | None
    options: Any
    mask: Mask | None = None
    """The user's own, in place of a stored one."""
    file: str | None = None
    plus: "Choice | None" = None

    @property
    def stored_name(self) -> str | None:
        """That of the stored mask which it needs, if it needs one."""
        is_stored = isinstance(self.method, MaskMethod) and self.mask is None
        return self.maker.name_towards(self.target) if is_stored else None

    @property
    def maker(self) -> MaskMethod:
        assert isinstance(self.method, MaskMethod)
        return self.method.maker

    def with_options(self, values: Mapping[str, Any]) -> "Choice":
        given = self.options.model_dump(exclude_unset=True) | dict(values)
        where = self.file or self.method.name_towards(self.target)
        return replace(self, options=self.method.Options.parse(given, where))


class _Heads(Pruning):
    """Whatever a mask's heads say, for a mask that no known method made."""

    name, label, version = "mask", "Mask", "1"


def directed_names() -> dict[str, tuple[Method, Source | None]]:
    """Each built-in method under its name in each direction."""
    every = ((method, target) for method in METHODS.values() for target in _targets(method))
    return {method.name_towards(target): (method, target) for method, target in every}


def _targets(method: Method) -> tuple[Source | None, ...]:
    return method.targets or (None,)


def parse_methods(given: Iterable[Given]) -> list[Choice]:
    """Every method that is named, in each of its directions, once."""
    choices: dict[str, Choice] = {}
    for item in given:
        for each in SETS.get(item, [item]) if isinstance(item, str) else [item]:
            for choice in _parse(each):
                earlier = choices.setdefault(choice.text, choice).method
                is_same = type(earlier).__qualname__ == type(choice.method).__qualname__
                is_object = isinstance(each, Method) and not earlier.is_built_in
                if not is_same or (is_object and earlier is not choice.method):
                    raise PH3Error(f"Two different methods are named {choice.text}. Rename one.")
    return list(choices.values())


def parse_method(given: Given) -> Choice:
    first, *others = _parse(given)
    if others:
        raise PH3Error(f"{given} steers both ways. Name one: {first.text} or {others[0].text}.")
    return first


def parse_mask(given: str | Path | Mask, maker: MaskMethod | None = None) -> Choice:
    """A mask, its file or a stored name. `maker` is its method, if that is not built in."""
    if isinstance(given, Mask):
        return _of_mask(given, None, maker)
    if not isinstance(given, str | Path):
        raise PH3Error(f"{given!r} is not a mask, a mask file or the name of a stored mask.")
    stored = {n: m for n, m in directed_names().items() if isinstance(m[0], MaskMethod)}
    stored |= {maker.name_towards(t): (maker, t) for t in maker.targets} if maker else {}
    if isinstance(given, str) and given in stored:
        method, target = stored[given]
        return Choice(given, method, target, method.Options())
    if isinstance(given, Path) or _is_file_name(given):
        return _of_mask(load_mask(given), str(given), maker)
    raise unknown_name("mask file or stored mask", given, stored)


def _is_file_name(name: str) -> bool:
    path = Path(name).expanduser()
    return path.suffix == ".json" or path.is_file() or len(path.parts) > 1


def _of_mask(mask: Mask, file: str | None, maker: MaskMethod | None = None) -> Choice:
    method = maker or METHODS.get(mask.method or "")
    if not isinstance(method, MaskMethod):
        if mask.data is not None or (mask.recipe or {}).get("needs_method"):
            raise PH3Error(
                f"The mask was made by the method {mask.method}, which is not built in. Give "
                "that method to compare, which finds its stored mask, or to apply_mask as method=."
            )
        method = _Heads(label=mask.method and mask.method[0].upper() + mask.method[1:])
    return Choice(
        file or f"mask-{mask.sha256[:8]}", method, mask.target, method.Options(), mask, file
    )


def split_settings(text: str) -> tuple[str, dict[str, Any]]:
    """A name, and the values of the `:key=value` settings after it."""
    found = _SETTINGS.search(text)
    assert found
    pairs = (part.partition("=")[::2] for part in found[0].split(":")[1:])
    return text[: found.start()], {key: _value(value) for key, value in pairs}


def _value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def _parse(given: Given) -> list[Choice]:
    if isinstance(given, Mask):
        return [_of_mask(given, None)]
    if isinstance(given, type | Method):
        return _each_way(checked(given))
    if not isinstance(given, str | Path):
        raise PH3Error(f"{given!r} is not a method: give a name, a path, a mask or a Method.")
    text, _, added = str(given).rpartition("+")
    if not text or isinstance(METHODS.get(added), MaskMethod | None):
        text, added = str(given), ""
    name, settings = split_settings(text)
    suffix = str(given).removeprefix(name)
    choices = [replace(c.with_options(settings), text=c.text + suffix) for c in _named(name)]
    return [_plus(choice, METHODS[added]) for choice in choices] if added else choices


def _each_way(method: Method) -> list[Choice]:
    options = method.Options.parse({}, method.name)
    return [Choice(method.name_towards(t), method, t, options) for t in _targets(method)]


def _named(name: str) -> list[Choice]:
    path, directed = Path(name).expanduser(), directed_names()
    if name in METHODS:
        return _each_way(METHODS[name])
    if name in directed:
        return [choice for choice in _each_way(directed[name][0]) if choice.text == name]
    if is_adapter(path):
        return [replace(choice, text=name) for choice in _each_way(Adapter(path))]
    if path.is_dir():
        raise PH3Error(f"{name} is a folder with no adapter_config.json, so it is no PEFT adapter.")
    stem, _, target = name.rpartition("-")
    if target in ("memory", "context") and _IMPORT.fullmatch(stem):
        if found := [c for c in _each_way(imported(stem)) if c.target == target]:
            return found
        raise PH3Error(f"{stem} does not steer towards {target}.")
    if _IMPORT.fullmatch(name) and (":" in name or not _is_file_name(name)):
        return _each_way(imported(name))
    if _is_file_name(name):
        return [_of_mask(load_mask(path), name)]
    raise unknown_name("method", name, dict.fromkeys([*directed, *METHODS, *SETS]))


def _plus(choice: Choice, added: Method) -> Choice:
    if choice.target not in added.targets or choice.method is added:
        raise PH3Error(f"In {choice.text!r}, +{added.name} needs another method with its target.")
    return replace(choice, plus=next(c for c in _each_way(added) if c.target == choice.target))


def imported(name: str) -> Method:
    """The method at `module:attribute` or `file.py:attribute`. The working folder is searched."""
    module, _, attribute = name.rpartition(":")
    if "" not in sys.path:
        sys.path.append("")
    try:
        if module.endswith(".py"):
            found = runpy.run_path(str(Path(module).expanduser()))[attribute]
        else:
            found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, KeyError, OSError) as error:
        cause = f"it defines no {error}" if isinstance(error, KeyError) else error
        raise PH3Error(f"Cannot import the method {name}: {cause}.") from None
    return checked(found)


def checked(found: Any) -> Method:
    """A user's method or its class, which must not pass for one of ours."""
    method = found() if isinstance(found, type) and issubclass(found, Method) else found
    if not isinstance(method, Method):
        raise PH3Error(f"{found!r} is not a ph3_eval.Method or a subclass of it.")
    if type(METHODS.get(method.name)) is not type(method):
        names = [*METHODS, *SETS, *directed_names(), *(m.label for m in METHODS.values())]
        own = {method.name, method.label, *map(method.name_towards, method.targets)}
        if taken := sorted(n for n in own if n.lower() in map(str.lower, names)):
            raise PH3Error(f"{taken[0]} is the name of a built-in method. Give yours another.")
    return method
