"""What a steering method declares."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ph3_eval.conflicts.facts import Source
from ph3_eval.decoding.steering import Steering
from ph3_eval.errors import PH3Error, describe
from ph3_eval.hashing import digest
from ph3_eval.heads.mask import Mask, check_strength
from ph3_eval.search.grid import Candidates, Grid, setting_name

if TYPE_CHECKING:
    from ph3_eval.heads.layout import Model
    from ph3_eval.search.study import Study

BOTH_WAYS: tuple[Source, ...] = get_args(Source)
ALL_TASKS = "ph3_conflicts"
TRUST_TASK = "ph3_either_source"
DEV_PROMPTS = 200


class MethodOptions(BaseModel):
    """A method's typed options. Each field's description is its help on the command line."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str) -> Self:
        if unknown := sorted(values.keys() - cls.model_fields.keys()):
            takes = ", ".join(cls.model_fields) or "no option"
            raise PH3Error(f"{where} has no {unknown[0]}; it takes {takes}.")
        try:
            return cls(**values)
        except ValidationError as error:
            raise PH3Error(f"Bad option for {where}: {describe(error).rstrip('.')}.") from None


class Method:
    """A way to steer a model. Give it hooks, or subclass it and override `steer`."""

    name = ""
    """What users type."""
    label = ""
    """What leaderboards show; by default the name."""
    targets: tuple[Source, ...] = ()
    """The sources that it can steer towards. With two, it runs as NAME-memory and NAME-context."""
    chooses_source = False
    """It has no target, and decides for each question. So it is tuned for the metric `trust`."""
    version: str | None = None
    """Raise it when the code changes. Without one, no answer of this method is ever reused."""
    Options: ClassVar[type[MethodOptions]] = MethodOptions
    grid: Grid = {}
    """The options that `compare` chooses on dev, unless the user fixes them."""
    task = ALL_TASKS
    """Whose dev split they are chosen on, unless the user names another task."""
    made_from: Mask | None = None
    """A mask that it holds in another form, whose limits on use are its own too."""
    is_exportable = False
    """Whether its masks may amount to a change of weights. Each mask is checked as well."""

    def __init__(
        self,
        name: str | None = None,
        *,
        hooks: Callable[[Model], AbstractContextManager[object]] | None = None,
        target: Source | None = None,
        label: str | None = None,
        version: str | None = None,
        packable: bool = False,
    ) -> None:
        self.name = name or self.name
        self.label = label or self.label or self.name
        self.targets = (target,) if target else self.targets
        self.version = self.version if version is None else version
        self._hooks, self._packable = hooks, packable
        if not (isinstance(self.name, str) and re.fullmatch(r"\w[\w .-]*", self.name)):
            raise PH3Error(
                f"A method needs a name of letters, digits, _ and -, unlike {self.name!r}."
            )
        if not set(self.targets) <= set(BOTH_WAYS):
            raise PH3Error(f"The target of {self.name} must be memory or context.")
        if not callable(hooks) and type(self).steer is Method.steer:
            raise PH3Error(
                f"The method {self.name} does nothing. Give it hooks=, a function that takes the "
                "model and gives a context manager, or subclass Method and override steer."
            )
        has_goal = self.targets or self.chooses_source
        if self.grid and not (has_goal and self.grid.keys() <= self.Options.model_fields.keys()):
            raise PH3Error(f"To be tuned, {self.name} needs a target, and an option for each axis.")

    @property
    def is_built_in(self) -> bool:
        return type(self) is not Method and type(self).__module__.startswith("ph3_eval.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def name_towards(self, target: Source | None) -> str:
        return f"{self.name}-{target}" if target and len(self.targets) > 1 else self.name

    def steer(self, model: Model, tokenizer: Any, target: Source | None, options: Any) -> Steering:
        """How it acts on `model`."""

        def hooks() -> AbstractContextManager[object]:
            block = self._hooks(model) if self._hooks else None
            if not isinstance(block, AbstractContextManager):
                raise PH3Error(f"The hooks of {self.name} gave {block!r}, not a context manager.")
            return block

        return Steering(hooks=hooks, packable=self._packable)

    def identity(self, *settings: object) -> str:
        """What its outputs are cached under."""
        code = type(self).__module__, type(self).__qualname__
        return digest(code, self.name, uuid4() if self.version is None else self.version, settings)

    def notes(self, options: Any) -> list[str]:
        """What its row says after the label."""
        return [setting_name(**{k: v}) for k, v in options.model_dump().items() if v is not None]


class Base(Method):
    name, label, version = "base", "Base", "1"

    def steer(self, *_: Any) -> Steering:
        return Steering()


class MaskOptions(MethodOptions):
    strength: float = Field(1, description="From 0, the plain model, to 1, the full mask.")

    @field_validator("strength", mode="before")
    @classmethod
    def _is_a_strength(cls, value: Any) -> Any:
        check_strength(value)
        return value


@dataclass(frozen=True)
class Search:
    """What a method is given to make a mask from."""

    studies: Sequence[Study]
    """One model beside each task."""
    task: str
    """The name of that task or group."""
    goal: Source | None
    """The target, or None for a method that chooses a source for each question."""
    options: Any
    """Of the method's `Training` class."""
    seed: int = 0
    built_on: Callable[[], Mask | None] = lambda: None
    """Finds or makes the mask that the method names as `builds_on`."""

    @property
    def target(self) -> Source:
        assert self.goal, "this method has no target"
        return self.goal

    @property
    def model(self) -> Model:
        return self.studies[0].model


class MaskMethod(Method):
    """A method that learns something of each model, and stores it as a mask file."""

    targets, is_exportable = BOTH_WAYS, True
    Options: ClassVar[type[MethodOptions]] = MaskOptions
    Training: ClassVar[type[MethodOptions]] = MethodOptions
    """The options for making a mask, which are the flags of `ph3-eval mask`."""
    files: tuple[str, ...] = ()
    """The names of those that its masks hold, if any."""
    builds_on: str | None = None
    """The name of a stored mask that it is made from. If there is none, one is made for it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.version is None:
            raise PH3Error(f"{self.name} stores its masks, so it needs a version, such as '1'.")

    @property
    def has_own_hooks(self) -> bool:
        return type(self).apply is not MaskMethod.apply

    @property
    def maker(self) -> MaskMethod:
        """The method whose stored mask this one starts from."""
        return self

    def candidates(self, search: Search) -> Candidates:
        """The masks to choose among on dev. They may be fitted to locate facts alone."""
        raise NotImplementedError

    def adjusted(self, mask: Mask, options: Any) -> Mask:
        """A stored mask as the options ask for it."""
        return mask.at_strength(options.strength)

    def remarks(self, recipe: Mapping[str, Any]) -> list[str]:
        """What a row must say of a mask that was made in an unusual way."""
        return []

    def is_control(self, training: Any) -> bool:
        """Whether these options make a mask that must not be stored under the method's name."""
        return False

    def apply(self, model: Model, mask: Mask) -> Steering:
        """How a mask acts. Override this if yours holds `data`, and heed its `scale`."""
        from ph3_eval.heads.apply import masking
        from ph3_eval.heads.layout import find_layout

        return Steering(
            hooks=masking(model, find_layout(model), mask), packable=True, keeps_weights=True
        )

    def steering_of(self, model: Model, mask: Mask) -> Steering:
        if mask.is_empty:
            return Steering()
        identity = self.identity(mask.sha256) if self.has_own_hooks else mask.sha256
        return replace(self.apply(model, mask), identity=identity)

    def steer(self, *_: Any) -> Steering:
        raise PH3Error(f"{self.name} acts through a mask. Make one with `ph3-eval mask`.")

    def notes(self, options: Any) -> list[str]:
        return [f"strength={options.strength:g}"] if options.strength != 1 else []
