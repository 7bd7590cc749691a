"""YAML, checked before it is loaded.

Loading is not safe in itself: deep nesting overflows libyaml's stack, merges of merges take
exponential time, and the last of two equal keys wins in silence.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from ph3_eval.errors import PH3Error
from ph3_eval.reading.plain import MAX_DEPTH, TOO_DEEP, check_plain

# PyYAML can be built without libyaml, which is a hundred times faster on a large task.
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _TaskLoader(_Loader):
    """Leaves lm-eval's `!function` as text, so that nothing is imported."""


_TaskLoader.add_constructor("!function", _TaskLoader.construct_scalar)


def read_yaml(path: Path, loader: Any = _Loader) -> Any:
    try:
        text = path.read_bytes()
        check_plain(_outline(text))
        return yaml.load(text, loader)
    except OSError as error:
        problem = str(error.strerror)
    except (yaml.YAMLError, ValueError) as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
    raise PH3Error(f"Cannot read {path}: {problem}.")


def read_task_yaml(path: Path) -> Any:
    """One task file, without what it includes."""
    return read_yaml(path, _TaskLoader)


def check_yaml(path: Path) -> None:
    """Refuse a task file, or one that it includes, that lm-eval could not load safely."""
    files = [path.expanduser().resolve()]
    for file in files:
        config = read_task_yaml(file)
        if not isinstance(config, dict):
            raise PH3Error(f"Cannot read {file}: a task file holds keys and values, such as task.")
        names = config.get("include", [])
        for name in names if isinstance(names, list) else [names]:
            included = (file.parent / str(name)).resolve()
            if included in files:
                raise PH3Error(f"Cannot read {path}: it includes {included} twice, or in a loop.")
            files.append(included)


def _outline(text: bytes) -> list[object]:
    """The documents as lists of strings, in which an alias is the very object that it names."""
    anchors: dict[str | None, object] = {}
    unclosed: list[list[object]] = [[]]
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            unclosed[-1].append(anchors.get(event.anchor))
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = event.value
            unclosed[-1].append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(unclosed) > MAX_DEPTH:
                raise PH3Error(TOO_DEEP)
            items: list[object] = []
            anchors[event.anchor] = items
            unclosed[-1].append(items)
            unclosed.append(items)
        elif isinstance(event, yaml.MappingEndEvent):
            _check_keys(unclosed.pop()[::2])
        elif isinstance(event, yaml.SequenceEndEvent):
            unclosed.pop()
    return unclosed[0]


def _check_keys(keys: list[object]) -> None:
    counts = Counter(key for key in keys if isinstance(key, str) and key != "<<")
    if repeated := [repr(key) for key, count in counts.items() if count > 1]:
        subject = "the key {} is" if len(repeated) == 1 else "the keys {} are"
        raise PH3Error(
            f"{subject.format(', '.join(repeated))} repeated; give a key once in an entry, and "
            "begin each entry of a list with a dash"
        )
