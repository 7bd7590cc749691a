"""The settings of a mask search."""

from dataclasses import dataclass

from ph3_eval.conflicts.facts import Source
from ph3_eval.heads.mask import check_k
from ph3_eval.heads.names import Method, mask_name


@dataclass(frozen=True)
class Search:
    target: Source
    method: Method = "ph3"
    k: float | None = None
    """A fixed percentage of heads, in place of the best one on dev."""
    task: str = "ph3_world_capital"
    pairs: int = 200
    dev_prompts: int = 200
    seed: int = 0

    def __post_init__(self) -> None:
        if self.k is not None:
            check_k(self.k)

    @property
    def name(self) -> str:
        return mask_name(self.method, self.target)
