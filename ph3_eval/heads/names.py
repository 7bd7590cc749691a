"""What stored masks are called."""

from pathlib import Path
from typing import Literal, get_args

from ph3_eval.conflicts.facts import Source
from ph3_eval.errors import unknown_name
from ph3_eval.heads.mask import Mask, load_mask

Method = Literal["ph3", "gradient", "gates", "juice"]
PRUNING = ("ph3", "gradient")


def mask_name(method: str, target: str) -> str:
    return target if method == "ph3" else f"{method}-{target}"


# A control is not stored: it takes its number of heads from PH3's mask.
CONTROLS: dict[str, tuple[Method, Source]] = {f"random-{t}": ("ph3", t) for t in get_args(Source)}
NAMES: dict[str, tuple[Method, Source]] = {
    mask_name(m, t): (m, t) for m in get_args(Method) for t in get_args(Source)
} | CONTROLS


def is_file_name(given: str) -> bool:
    path = Path(given).expanduser()
    return given not in NAMES and (path.suffix == ".json" or path.is_file() or len(path.parts) > 1)


def name_or_mask(given: str) -> str | Mask:
    """A stored name as it is, or the mask in a file."""
    if is_file_name(given):
        return load_mask(given)
    if given not in NAMES:
        raise unknown_name("mask file or stored mask", given, NAMES)
    return given
