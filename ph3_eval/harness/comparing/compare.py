"""Running methods by tasks. Each result has a folder named by a hash of its settings."""

import gc
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import torch
from lm_eval.evaluator import evaluate
from lm_eval.loggers import EvaluationTracker
from lm_eval.loggers.utils import add_env_info, add_tokenizer_info
from lm_eval.utils import simple_parse_args_string
from tqdm.auto import tqdm

from ph3_eval.distributed import gather, is_main
from ph3_eval.errors import PH3Error
from ph3_eval.files import PATH_START, TUNED
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.comparing import results as result_files
from ph3_eval.harness.comparing.plan import Comparison
from ph3_eval.harness.comparing.preparing import Preparer, say
from ph3_eval.harness.masks import SearchTasks
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.hashing import digest
from ph3_eval.methods.selection import Selection
from ph3_eval.redaction import redacted


def planned(plan: Iterable[Comparison]) -> list[tuple[ModelSpec, Comparison]]:
    return [(ModelSpec(name, *each.model_settings), each) for each in plan for name in each.models]


def compare(plan: Sequence[tuple[ModelSpec, Comparison]], out: Path) -> list[Path]:
    """Run what `out` does not hold yet, and give the results file of everything planned."""
    by_model: dict[ModelSpec, list[Comparison]] = defaultdict(list)
    for spec, each in plan:
        load_tasks(each.all_tasks, each.metadata)
        if each.mask_task:
            SearchTasks.load(each.mask_task)
        spec.check()
        by_model[spec].append(each)
    paths = []
    for spec, comparisons in by_model.items():
        paths += _ModelRuns(spec, out).run(comparisons)
        gc.collect()
        torch.cuda.empty_cache()
    if not paths:
        raise PH3Error("None of these methods could be run on these tasks.")
    return paths


def _folder_name(text: str) -> str:
    text = re.sub(rf"\A{PATH_START}(?:.*[/\\](?=.))?", "", text)  # `publish` keeps folders' names
    return re.sub(r"[^\w+=.-]+", "_", text).strip("._")[-80:]


@cache
def _environment() -> dict[str, Any]:
    info: dict[str, Any] = {}
    add_env_info(info)  # takes seconds
    return info


def _applies(name: str, selection: Selection, task: PromptTask) -> bool:
    if selection.steering.needs_context and task.OUTPUT_TYPE != "generate_until":
        say(f"{name} cannot apply to {task.task_name}, which generates no text.")
    elif selection.steering.instruction and not task.takes_instruction:
        say(f"{name} cannot apply to {task.task_name}, which takes no instruction.")
    else:
        return True
    return False


class _ModelRuns:
    def __init__(self, spec: ModelSpec, out: Path) -> None:
        self._spec, self._out = spec, out
        self._lm = lm = spec.load(skip_unknown=True)
        self._info = lm.get_model_info()
        self._chat_template = lm.chat_template(True) if spec.chat else None
        # The template as it is filled in today too, since it may hold the date.
        today = spec.chat and lm.apply_chat_template([{"role": "user", "content": ""}])
        self._model_key = digest(
            spec.name, lm.fingerprint(), self._chat_template, today, spec.system
        )
        self._preparer = Preparer(lm, spec, self._model_key, out / TUNED)

    def run(self, comparisons: Sequence[Comparison]) -> list[Path]:
        paths = []
        plan = [(each, self._preparer.checked(each), self._tasks(each)) for each in comparisons]
        with self._lm.remembering():
            for each, choices, tasks in plan:
                for choice in tqdm(choices, self._spec.name, unit="method", disable=not is_main()):
                    selection = self._preparer.prepared(choice, each.mask_task)
                    if selection is None:
                        continue
                    with self._lm.steered(selection):
                        paths += [
                            self._result(choice.text, task, each.limit)
                            for task in tasks
                            if _applies(choice.text, selection, task)
                        ]
        return paths

    def _tasks(self, each: Comparison) -> list[PromptTask]:
        tasks = load_tasks(each.all_tasks, self._spec.arguments() | each.metadata)
        for task in tasks:
            if each.gen_kwargs and task.OUTPUT_TYPE == "generate_until":
                given = simple_parse_args_string(each.gen_kwargs)
                task.set_config("generation_kwargs", given, update=True)
            template = self._lm.apply_chat_template if self._spec.chat else None
            task.bind(self._lm, template, self._spec.system)
            task.check_fits(each.limit)
        return tasks

    def _result(self, method: str, task: PromptTask, limit: int | None) -> Path:
        lm, chat, system = self._lm, self._spec.chat, self._spec.system
        steering, labels = lm.steering, list(map(asdict, lm.selection.labels))
        acts = steering.key, steering.instruction, steering.record
        key = gather(digest(self._model_key, acts, labels, task.settings(), limit))[0]
        folder = self._out / _folder_name(method) / f"{_folder_name(task.task_name)}-{key[:12]}"
        # A draft lies one folder deeper, so only a finished run matches.
        if done := gather(sorted(folder.glob("*/results_*.json")))[0]:
            return done[-1]

        model_args, tracker = redacted(self._spec.arguments()), EvaluationTracker()
        tracker.general_config_tracker.log_experiment_args(
            "ph3", model_args, system, self._chat_template, chat
        )
        tasks = {"tasks": {task.task_name: task}}
        results = evaluate(
            lm, tasks, limit=limit, apply_chat_template=chat, system_instruction=system
        )
        self._preparer.check_model_is_unchanged()
        path = folder
        if results is not None:
            config = {"model": "ph3", "model_args": model_args, "limit": limit}
            config |= self._info | {"device": str(lm.device), "ph3": lm.record()}
            results |= {"config": config, "date": time.time()} | _environment()
            add_tokenizer_info(results, lm)
            path = result_files.save(tracker, results, results.pop("samples"), folder)
        return gather(path)[0]
