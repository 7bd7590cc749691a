"""JuICE (Li, Chen and Tong 2025): add multiples of some heads' outputs from an unsteered run."""

from ph3_eval.methods.base import MaskMethod, Search
from ph3_eval.search.grid import Candidates


class JuICE(MaskMethod):
    name, label, version = "juice", "JuICE", "1"
    is_exportable = False

    def candidates(self, search: Search) -> Candidates:
        from ph3_eval.methods.juice.heads import find_heads

        return find_heads(search)
