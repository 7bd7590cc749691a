"""The lm-eval evaluation that is under way.

lm-eval tells a task nothing of the backend, and a backend nothing of the run. Yet a task must know
the model's window, and a mask must know whether prompts are in a chat template. So both read the
arguments of the call of `lm_eval.evaluate` that they are running in.
"""

import inspect
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from lm_eval.api.model import CachingLM
from lm_eval.evaluator import evaluate, simple_evaluate
from lm_eval.utils import simple_parse_args_string

_EVALUATE, _SIMPLE = (inspect.unwrap(each).__code__ for each in (evaluate, simple_evaluate))
_KEPT = "ph3_evaluation"


@dataclass(frozen=True)
class Evaluation:
    lm: Any
    """As lm-eval calls it, so behind its cache if it has one."""
    chat: bool
    tasks: list[Any]
    groups: list[Any]
    found: dict[str, Any] = field(default_factory=dict)
    """What one task has worked out about the model, for the others."""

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


def _caller(code: CodeType) -> FrameType | None:
    frame = inspect.currentframe()
    while frame and frame.f_code is not code:
        frame = frame.f_back
    return frame


def current_evaluation() -> Evaluation | None:
    if (frame := _caller(_EVALUATE)) is None:
        return None
    given = frame.f_locals
    if _KEPT not in given:  # it ends with the call
        tasks, groups = (list(given[name].values()) for name in ("eval_tasks", "groups"))
        given[_KEPT] = Evaluation(given["lm"], bool(given["apply_chat_template"]), tasks, groups)
    evaluation: Evaluation = given[_KEPT]
    return evaluation


def backend_is_fresh() -> bool:
    """Whether lm-eval has loaded the model itself, so that it is just what its files hold."""
    frame = _caller(_SIMPLE)
    return frame is not None and isinstance(frame.f_locals["model"], str)


def loaded_with() -> dict[str, Any]:
    """The arguments with which lm-eval has loaded the model itself, if it has."""
    frame = _caller(_SIMPLE)
    given = frame.f_locals["model_args"] if frame and backend_is_fresh() else None
    return dict(simple_parse_args_string(given) if isinstance(given, str) else given or {})
