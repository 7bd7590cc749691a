"""The settings that a method offers for tuning."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Setting = tuple[Any, ...]  # a value on each axis of a grid


@dataclass(frozen=True)
class Axis:
    """One setting's values, in rising order. The first of equally good ones is chosen."""

    values: Sequence[Any]
    bounds: tuple[float, float] | None = None
    """How far it may be widened. Floats are doubled or halved, and integers go on in steps."""
    start: Any = None
    """The value that it has while other axes are searched; by default the first."""

    def beyond(self, upwards: bool) -> Any:
        """The next value past one edge, or None at a bound."""
        if self.bounds is None or len(self.values) < 2:
            return None
        edge, inner = self.values[:-3:-1] if upwards else self.values[:2]
        is_stepped = all(isinstance(value, int) for value in self.values) or edge <= 0
        value = 2 * edge - inner if is_stepped else edge * (2 if upwards else 0.5)
        value = min(max(value, self.bounds[0]), self.bounds[1])
        return None if value in self.values else value


Grid = Mapping[str, Axis]


def setting_name(**values: Any) -> str:
    shown = {k: f"{v:g}" if isinstance(v, float) else v for k, v in values.items()}
    return ", ".join(f"{key}={value}" for key, value in shown.items())


@dataclass(frozen=True)
class Candidates:
    """The masks that a method offers, one for each setting of a grid."""

    grid: Grid
    make: Callable[..., Any]
    """Takes a keyword for each axis, and gives the mask."""
    recipe: Mapping[str, Any] = field(default_factory=dict)
    """What the mask should keep of how it was made."""
    is_forced: bool = False
    """The user has fixed the setting, so the mask is kept even if it does harm on dev."""
