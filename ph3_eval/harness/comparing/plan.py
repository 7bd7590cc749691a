"""What `compare` is to run, from its flags or from a YAML file."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveInt, TypeAdapter, ValidationError

from ph3_eval.errors import PH3Error, describe
from ph3_eval.methods.choice import parse_methods
from ph3_eval.reading.plain import check_tree
from ph3_eval.reading.yaml_file import read_yaml


class Comparison(BaseModel):
    """Every method on every task, for each model."""

    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=())

    models: list[str] = []
    methods: list[Any] = ["baselines"]
    """Names, and from Python also paths, masks and methods."""
    tasks: list[str] = ["ph3_conflicts"]
    limit: PositiveInt | None = None
    mask_task: str | None = None
    nq_file: str | None = None
    text_file: str | None = None
    skip_bad_rows: bool | None = None
    known_from: str | None = None
    gen_kwargs: str = ""
    apply_chat_template: bool = False
    system_instruction: str | None = None
    dtype: str | None = None
    device: str | None = None
    model_args: str = ""

    @property
    def model_settings(self) -> tuple[Any, ...]:
        """The fields of a `ModelSpec` after its name."""
        prompting = self.apply_chat_template, self.system_instruction or None
        return self.model_args, self.dtype, self.device, *prompting

    @property
    def metadata(self) -> dict[str, Any]:
        return self.model_dump(
            include={"nq_file", "text_file", "skip_bad_rows", "known_from"}, exclude_none=True
        )

    @property
    def all_tasks(self) -> list[str]:
        """A text file brings the task that scores it."""
        return [*self.tasks, "ph3_perplexity_own"] if self.text_file else self.tasks


def read_plan(config: Path | None, flags: dict[str, Any]) -> list[Comparison]:
    """The comparisons that a file lists, or one. Flags that were given override the file."""
    check_tree(flags)
    listed = read_yaml(config) if config else [{}]
    try:
        plan = TypeAdapter(list[Comparison]).validate_python(listed)
    except ValidationError as error:
        raise PH3Error(
            f"Cannot read {config} as a list of comparisons: {describe(error)}."
        ) from None
    plan = [each.model_copy(update={k: v for k, v in flags.items() if v}) for each in plan]
    if not plan or not all(each.models and each.methods and each.all_tasks for each in plan):
        raise PH3Error("Nothing to compare. Name a model, or give --config a file that lists some.")
    for comparison in plan:
        parse_methods(comparison.methods)
    return plan
