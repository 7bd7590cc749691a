"""The settings of a mask search."""

from dataclasses import asdict, dataclass, fields
from math import isfinite
from typing import Any

from ph3_eval.conflicts.facts import Source
from ph3_eval.errors import PH3Error
from ph3_eval.heads.mask import SCALING, check_k
from ph3_eval.heads.names import PRUNING, Method, mask_name

PAPERS_TASK, ALL_TASKS = "ph3_world_capital", "ph3_conflicts"
CONFLICT_TASKS = tuple(
    f"ph3_{name}"
    for name in ("world_capital", "world_capital_d", "official_language", "country", "continent")
)
_ONLY_FOR = {"k": PRUNING, "pairs": PRUNING, "steps": ("gates",), "max_kl": ("gates",)}


def default_task(method: str | None) -> str:
    return ALL_TASKS if method in SCALING else PAPERS_TASK


@dataclass
class Search:
    target: Source
    method: Method = "ph3"
    k: float | None = None
    """A fixed percentage of heads, in place of the best one on dev."""
    task: str = ""
    """A conflict task or, for gates and JuICE, a group. Each method has its default."""
    pairs: int = 200
    dev_prompts: int = 200
    seed: int = 0
    steps: int = 100
    max_kl: float = 0.01
    """The most that gates may move predictions on ordinary text, in nats a token."""

    def __post_init__(self) -> None:
        self.task = self.task or default_task(self.method)
        if self.k is not None:
            check_k(self.k)
        if not (isfinite(self.max_kl) and self.max_kl > 0):
            raise PH3Error(f"--max-kl must be a number above 0, not {self.max_kl:g}.")
        for field in fields(self):
            if field.name not in self.record() and getattr(self, field.name) != field.default:
                flag, methods = field.name.replace("_", "-"), " or ".join(_ONLY_FOR[field.name])
                raise PH3Error(f"--{flag} is for --method {methods}, not {self.method}.")

    @property
    def name(self) -> str:
        return mask_name(self.method, self.target)

    def record(self) -> dict[str, Any]:
        """The settings that this method heeds."""
        every = asdict(self).items()
        return {k: value for k, value in every if self.method in _ONLY_FOR.get(k, (self.method,))}
