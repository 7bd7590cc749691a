"""What PH3 and its rivals share: rank the heads on locate facts, and prune the lowest k percent."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

from pydantic import Field, PositiveInt, field_validator

from ph3_eval.heads.mask import Mask, check_k
from ph3_eval.methods.base import MaskMethod, MaskOptions, MethodOptions, Search
from ph3_eval.search.grid import Axis, Candidates

if TYPE_CHECKING:
    from torch import Tensor

    from ph3_eval.heads.layout import Model
    from ph3_eval.search.pairs import EncodedPair

PAPERS_TASK = "ph3_world_capital"
PAPERS_RATES = (1.0, 3.0, 5.0, 7.0, 9.0, 15.0)


class _Cut(MethodOptions):
    k: float | None = Field(
        None, description="Prune this percentage of heads, instead of the best on dev."
    )

    @field_validator("k", mode="before")
    @classmethod
    def _is_a_percentage(cls, value: Any) -> Any:
        if value is not None:
            check_k(value)
        return value


class CutOptions(_Cut, MaskOptions):
    """Those of any mask that has a ranking."""


class Pruning(MaskMethod):
    task = PAPERS_TASK
    Options = CutOptions
    score_label = ""
    """What `explain` calls its scores."""

    class Training(_Cut):
        pairs: PositiveInt = Field(200, description="Prompts to score the heads on.")

    def sum_scores(self, model: Model, pairs: Sequence[EncodedPair], progress: bool) -> Tensor:
        """How far each head favours the answers, summed over `pairs`, as [layers, heads]."""
        raise NotImplementedError

    def score_heads(self, model: Model, pairs: Sequence[EncodedPair]) -> Tensor:
        from ph3_eval.distributed import is_main, share
        from ph3_eval.search.pairs import check_pairs

        check_pairs(model, pairs)
        first, *rest = share(lambda part: self.sum_scores(model, part, is_main()), pairs)
        return sum(rest, first) / len(pairs)

    def candidates(self, search: Search) -> Candidates:
        from ph3_eval.heads.layout import find_layout
        from ph3_eval.search.study import drawn_from_each

        count = search.options.pairs
        # Twice as many, since a conflict whose two answers begin alike gives no pair.
        drawn = drawn_from_each(search.studies, "locate", search.target, 2 * count, search.seed)
        each = ceil(count / len(drawn))
        pairs = [pair for study, own in drawn for pair in study.pairs(own, search.target)[:each]]
        scores = self.score_heads(search.model, pairs).round(decimals=6).tolist()
        headless = find_layout(search.model).headless or None
        ranking = Mask(format_version=1, heads=[], scores=scores, headless_layers=headless)
        # On the paper's task, its grid is kept as it is.
        axis = Axis(PAPERS_RATES, None if search.task == PAPERS_TASK else (0.25, 60.0))
        fixed = search.options.k
        recipe = {
            "pairs_used": len(pairs),
            "locate_facts": sum(len({c.fact for c, _ in own}) for _, own in drawn),
            "placeholder": search.studies[0].placeholder,
        }
        grid = {"k": axis if fixed is None else Axis([fixed])}
        return Candidates(grid, ranking.cut, recipe, is_forced=fixed is not None)

    def adjusted(self, mask: Mask, options: Any) -> Mask:
        return super().adjusted(mask if options.k is None else mask.cut(options.k), options)
