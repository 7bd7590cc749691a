"""Measure whether a language model follows its memory or its context, and steer it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ph3_eval.api import ask, compare, make_mask
    from ph3_eval.errors import PH3Error
    from ph3_eval.heads.mask import Mask, load_mask
    from ph3_eval.methods.applying import apply_mask
    from ph3_eval.methods.base import Method
    from ph3_eval.reports.explanation import plot_explanation
    from ph3_eval.reports.figures import plot_mask
    from ph3_eval.reports.frames import plot_results, read_results
    from ph3_eval.search.pairs import PatchPair
    from ph3_eval.search.path_patching import path_patch

__all__ = [
    "Mask",
    "Method",
    "PH3Error",
    "PatchPair",
    "apply_mask",
    "ask",
    "compare",
    "load_mask",
    "make_mask",
    "path_patch",
    "plot_explanation",
    "plot_mask",
    "plot_results",
    "read_results",
]

# Imported on first use, so that the command line starts without torch.
_MODULES = {
    "Mask": "heads.mask",
    "Method": "methods.base",
    "PH3Error": "errors",
    "PatchPair": "search.pairs",
    "apply_mask": "methods.applying",
    "ask": "api",
    "compare": "api",
    "load_mask": "heads.mask",
    "make_mask": "api",
    "path_patch": "search.path_patching",
    "plot_explanation": "reports.explanation",
    "plot_mask": "reports.figures",
    "plot_results": "reports.frames",
    "read_results": "reports.frames",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
