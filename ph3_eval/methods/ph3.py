"""PH3 (Jin et al. 2024): prune the heads that path patching finds to work against the target."""

from typing import Any

from ph3_eval.conflicts.facts import Source
from ph3_eval.methods.pruning import Pruning


class PH3(Pruning):
    name, label, version = "ph3", "PH3", "1"
    score_label = "Path patching"

    def name_towards(self, target: Source | None) -> str:
        return target or self.name

    def sum_scores(self, *args: Any) -> Any:
        from ph3_eval.search.path_patching import sum_effects

        return sum_effects(*args)
