"""A user's request for a mask, checked before any model is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ph3_eval.conflicts.facts import Source
from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.methods.base import DEV_PROMPTS, MaskMethod, Method
from ph3_eval.methods.choice import checked, imported, split_settings
from ph3_eval.methods.registry import mask_makers


@dataclass(frozen=True)
class MaskRequest:
    method: MaskMethod
    target: Source | None
    options: Any
    task: str
    dev_prompts: int = DEV_PROMPTS
    seed: int = 0

    @property
    def name(self) -> str:
        return self.method.name_towards(self.target)

    @classmethod
    def parse(
        cls,
        given: str | Method,
        target: Source | None,
        options: Mapping[str, Any],
        task: str | None = None,
        dev_prompts: int = DEV_PROMPTS,
        seed: int = 0,
    ) -> Self:
        makers, method = mask_makers(), given
        if isinstance(given, str):
            name, settings = split_settings(given)
            if name not in makers and not {":", "."} & set(name):
                raise unknown_name("method that makes masks", name, makers)
            method, options = makers.get(name) or imported(name), {**settings, **options}
        method = checked(method)
        if not isinstance(method, MaskMethod):
            raise PH3Error(f"{method.name} makes no mask. Run it with `compare`.")
        if method.chooses_source:
            if target:
                raise PH3Error(f"{method.name} chooses a source for each question. Drop --target.")
        elif target is None:
            raise PH3Error(f"{method.name} needs --target {' or '.join(method.targets)}.")
        elif target not in method.targets:
            raise unknown_name(f"{method.name} target", str(target), method.targets)
        if dev_prompts < 1:
            raise PH3Error(f"dev_prompts must be at least 1, not {dev_prompts}.")
        for option in options.keys() - method.Training.model_fields.keys():
            if owners := [name for name, m in makers.items() if option in m.Training.model_fields]:
                flag, names = option.replace("_", "-"), " or ".join(owners)
                raise PH3Error(f"--{flag} is for --method {names}, not {method.name}.")
        training = method.Training.parse(options, method.name)
        return cls(method, target, training, task or method.task, dev_prompts, seed)
