"""Loading models and tasks for our own commands, with short messages for what goes wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import yaml
from lm_eval.tasks import TaskManager
from lm_eval.utils import simple_parse_args_string
from transformers import AutoConfig, AutoTokenizer
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
)

from ph3_eval.conflicts.replies import opens_thought
from ph3_eval.errors import PH3Error, UnsupportedModelError, unknown_name
from ph3_eval.files import TASKS
from ph3_eval.harness import generation
from ph3_eval.harness.asking import has_thought
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.conflict_task import ConflictTask
from ph3_eval.harness.hub import hub_arguments
from ph3_eval.harness.request import Request
from ph3_eval.harness.steering import Options
from ph3_eval.harness.task import PromptTask, wrap
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.names import PRUNING
from ph3_eval.reading.yaml_file import check_yaml
from ph3_eval.search.settings import Search
from ph3_eval.search.study import Study


@dataclass(frozen=True)
class ModelSpec:
    name: str
    model_args: str = ""
    """More arguments for the backend, as lm-eval takes them."""
    dtype: str | None = None
    device: str | None = None
    chat: bool = False

    def arguments(self) -> dict[str, Any]:
        given: dict[str, Any] = simple_parse_args_string(self.model_args)
        for key in given.keys() & {"pretrained", "mask", "k", "strength", "decoding", "alpha"}:
            raise PH3Error(f"{key}= does not belong in --model-args here; see --help.")
        given |= {key: v for key, v in (("dtype", self.dtype), ("device", self.device)) if v}
        on_cpu = given.get("device") == "cpu" or not torch.accelerator.is_available()
        # Many CPUs only emulate half precision.
        return {"pretrained": self.name, "dtype": "float32" if on_cpu else "auto"} | given

    def load(self, **more: Any) -> PH3LM:
        arguments = more | self.arguments()
        check_model(arguments, chat=self.chat)
        return PH3LM(**arguments)


def check_model(arguments: dict[str, Any], causal: bool = True, chat: bool = False) -> None:
    """Refuse a model that is missing or is not a causal decoder, from its config alone."""
    name = str(arguments.get("pretrained", ""))
    if not name:
        raise PH3Error("No model is named. Add pretrained=MODEL to --model_args.")
    dtype = arguments.get("dtype", "auto")
    if dtype != "auto" and not isinstance(getattr(torch, str(dtype), None), torch.dtype):
        raise unknown_name("dtype", dtype, ("auto", "float32", "bfloat16", "float16"))
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    devices = ["cpu", *([accelerator.type] if accelerator else [])]
    if (device := str(arguments.get("device", "cpu"))).partition(":")[0] not in devices:
        raise unknown_name("available device", device, devices)
    where = hub_arguments(arguments)
    try:
        config = AutoConfig.from_pretrained(name, **where)
        if chat:
            tokenizer = AutoTokenizer.from_pretrained(arguments.get("tokenizer", name), **where)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise PH3Error(
            f"Cannot load the model {name!r}. Give a Hugging Face name or a model folder. ({cause})"
        ) from None
    if chat and not tokenizer.chat_template:
        raise PH3Error(f"{name} has no chat template. Drop the flag that applies one.")
    kind = config.model_type
    is_causal = kind in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES or hasattr(config, "auto_map")
    is_encoder = kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", 0)
    if causal and (config.is_encoder_decoder or is_encoder or not is_causal):
        raise UnsupportedModelError(
            f"{name} is a {kind} model, not a causal decoder. Use one such as GPT-2 or Llama."
        )


def our_tasks(metadata: dict[str, Any] | None = None) -> TaskManager:
    """Indexes our tasks alone, since lm-eval's own take seconds."""
    return TaskManager(include_path=TASKS, include_defaults=False, metadata=metadata)


def build(manager: TaskManager, name: str, flat: bool = False) -> list[Any]:
    """What a name or YAML file stands for: a group (unless `flat`), or tasks."""
    if name not in manager.all_tasks and not Path(name).expanduser().is_file():
        raise unknown_name("task or task file", name, manager.all_tasks)
    if name not in manager.all_tasks:
        check_yaml(Path(name))
    try:
        loaded = manager.load([name])
    except PH3Error:
        raise
    except (yaml.YAMLError, TypeError, KeyError, ValueError, ImportError) as error:
        raise PH3Error(f"Cannot load the task {name}: {error}") from None
    groups = [] if flat else list(loaded["groups"].values())[:1]
    return groups or list(loaded["tasks"].values())


def load_tasks(names: Sequence[str], metadata: dict[str, Any] | None = None) -> list[PromptTask]:
    """Our tasks by name, group or YAML file."""
    manager = our_tasks(metadata)
    tasks: dict[str, PromptTask] = {}
    for name in names:
        for task in build(manager, name, flat=True):
            if not isinstance(task, PromptTask):
                raise PH3Error(f"{name} is not a ph3-eval task. Run it with `ph3-eval run`.")
            earlier = tasks.setdefault(task.task_name, task)
            if earlier is not task and earlier.digest() != task.digest():
                raise PH3Error(f"Two different tasks are named {task.task_name}. Rename one.")
    return list(tasks.values())


def load_conflict_tasks(name: str, several: bool = True) -> list[ConflictTask]:
    tasks = load_tasks([name])
    conflict_tasks = [task for task in tasks if isinstance(task, ConflictTask)]
    if conflict_tasks != tasks or (len(tasks) > 1 and not several):
        raise PH3Error(f"{name} is not one conflict task, such as ph3_world_capital.")
    return conflict_tasks


def load_search_tasks(search: Search) -> list[ConflictTask]:
    tasks = load_conflict_tasks(search.task, several=search.method not in PRUNING)
    for task in tasks:
        task.relation.check_splits("locate", "dev")
    return tasks


def load_study(model: str, task: str = "ph3_world_capital", **settings: Any) -> Study:
    """A model beside a conflict task. `settings` are the fields of `ModelSpec`."""
    spec, (conflict_task,) = ModelSpec(model, **settings), load_conflict_tasks(task, several=False)
    return study(spec.load(), conflict_task, spec.chat)


def study(lm: PH3LM, task: ConflictTask, chat: bool) -> Study:
    """The model and task as search sees them, with the evaluation's own tokens and decoding."""

    asker = task.asker(lm, chat)

    def generate(mask: Mask | None, prompts: Sequence[str]) -> list[str]:
        metadata = task.config.task, None, 1
        requests = [
            Request("generate_until", {}, asker.arguments(p), 0, metadata, ended=asker.ended(p))
            for p in prompts
        ]
        with lm.steered(lm.select(Options(mask=mask))):
            outputs = lm.generate_until(list(requests))
        replies = [asker.read(r.args, text) for r, text in zip(requests, outputs, strict=True)]
        if mask is None and any(map(has_thought, replies)):
            raise _thinks()
        return replies

    if (asker.strips_thought and lm.enable_thinking is not False) or (
        chat and opens_thought(wrap("", lm.apply_chat_template))
    ):
        raise _thinks()
    wrapped = partial(wrap, chat_template=lm.apply_chat_template if chat else None)
    encode = partial(generation.encode, lm)
    return Study(lm.model, lm.tokenizer, task.relation, wrapped, encode, generate)


def _thinks() -> PH3Error:
    return PH3Error(
        "This model thinks before it answers, and heads are scored where its answer begins. Add "
        "--apply-chat-template --model-args enable_thinking=False."
    )
