"""The steering methods, one to a file or folder, behind the interface in `base`.

The command line reads these modules for its flags, so each imports torch only when it runs.
"""

from ph3_eval.decoding.steering import Answerer, Steering
from ph3_eval.methods.base import MaskMethod, Method, MethodOptions, Search
from ph3_eval.search.grid import Axis, Candidates

__all__ = [
    "Answerer",
    "Axis",
    "Candidates",
    "MaskMethod",
    "Method",
    "MethodOptions",
    "Search",
    "Steering",
]
