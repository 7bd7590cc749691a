"""Measure whether a language model follows its memory or its context, and steer it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ph3_eval.errors import PH3Error
    from ph3_eval.heads.apply import apply_mask
    from ph3_eval.heads.mask import Mask, load_mask
    from ph3_eval.search.pairs import PatchPair
    from ph3_eval.search.path_patching import path_patch

__all__ = ["Mask", "PH3Error", "PatchPair", "apply_mask", "load_mask", "path_patch"]

# Imported on first use, so that the command line starts without torch.
_MODULES = {
    "Mask": "heads.mask",
    "PH3Error": "errors",
    "PatchPair": "search.pairs",
    "apply_mask": "heads.apply",
    "load_mask": "heads.mask",
    "path_patch": "search.path_patching",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
