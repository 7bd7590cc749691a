"""The lm-eval evaluation that is under way.

lm-eval tells a task nothing of the backend, and a backend nothing of the run. Yet a task must know
the model's window, and a mask must know whether prompts are in a chat template. So both read the
arguments of the call of `lm_eval.evaluate` that they are running in.
"""

import inspect
from dataclasses import dataclass
from typing import Any

from lm_eval.api.model import CachingLM
from lm_eval.evaluator import evaluate

_EVALUATE = inspect.unwrap(evaluate).__code__


@dataclass(frozen=True)
class Evaluation:
    lm: Any
    """As lm-eval calls it, so behind its cache if it has one."""
    chat: bool
    tasks: list[Any]
    groups: list[Any]

    @property
    def backend(self) -> Any:
        return self.lm.lm if isinstance(self.lm, CachingLM) else self.lm

    def mark_left_out(self, task: str) -> None:
        """Say in the name of each group that holds `task` that its mean leaves the task out."""
        for group in self.groups:
            if group.aggregate_metric_list and task in (t.task_name for t in group.get_all_tasks()):
                name, _, earlier = (group.alias or group.name).partition(" (rates without ")
                tasks = dict.fromkeys([*filter(None, earlier.removesuffix(")").split(", ")), task])
                group.alias = f"{name} (rates without {', '.join(tasks)})"


def current_evaluation() -> Evaluation | None:
    frame = inspect.currentframe()
    while frame and frame.f_code is not _EVALUATE:
        frame = frame.f_back
    if frame is None:
        return None
    given = frame.f_locals
    tasks, groups = (list(given[name].values()) for name in ("eval_tasks", "groups"))
    return Evaluation(given["lm"], bool(given["apply_chat_template"]), tasks, groups)
