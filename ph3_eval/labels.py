"""What results record of a method and of a task, so that reports need to know neither by name."""

from dataclasses import dataclass
from typing import Literal, Self

LAST = 1000  # the order of whatever declares none
_SYSTEM = "System prompt "


@dataclass(frozen=True)
class Label:
    """One method of a run. A row's name joins those of its run."""

    text: str
    target: str = ""
    order: int = LAST
    made_on: str | None = None
    """The task or group whose locate and dev facts it was fitted to."""
    identity: str = ""
    """Tells apart two methods with one text."""
    k: float | None = None

    @classmethod
    def of_system_prompt(cls, prompt: str) -> Self:
        return cls(f"{_SYSTEM}{prompt!r}")

    @property
    def system_prompt(self) -> str | None:
        """The prompt, in its quotes, if this is the label of one."""
        is_one = self.text.startswith((f"{_SYSTEM}'", f'{_SYSTEM}"'))
        return self.text.removeprefix(_SYSTEM) if is_one else None


@dataclass(frozen=True)
class TaskRole:
    """What a task's YAML says of its place on a leaderboard."""

    role: Literal["control", "own", "held_out", "side_effect"] = "own"
    """The summary gives the mean of the `control` tasks, or of the `own` ones if there are none."""
    unit: str = "facts"
    heading: str | None = None
    """Of a side effect's column in the summary."""
    order: int = LAST
