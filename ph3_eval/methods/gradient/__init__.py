"""The paper's gradient baseline: PH3's pruning, with heads ranked by its equations 9 to 11."""

from typing import Any

from ph3_eval.methods.pruning import Pruning


class Gradient(Pruning):
    name, label, version = "gradient", "Gradient", "1"
    score_label = "Gradient"

    def sum_scores(self, *args: Any) -> Any:
        from ph3_eval.methods.gradient.scores import sum_gradient_scores

        return sum_gradient_scores(*args)
