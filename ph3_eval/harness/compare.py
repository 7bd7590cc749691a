"""Running methods by tasks. Each result has a folder named by a hash of its settings."""

import gc
import json
import re
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import torch
from lm_eval.evaluator import evaluate
from lm_eval.loggers import EvaluationTracker
from lm_eval.loggers.utils import add_env_info, add_tokenizer_info
from lm_eval.utils import simple_parse_args_string
from tqdm.auto import tqdm

from ph3_eval.decoding.packing import packable
from ph3_eval.distributed import gather, is_main
from ph3_eval.errors import PH3Error
from ph3_eval.harness import results as result_files
from ph3_eval.harness.fingerprint import digest, machine
from ph3_eval.harness.loading import ModelSpec, check_model, load_search_tasks, load_tasks
from ph3_eval.harness.masks import make_and_store, making, recorded_name
from ph3_eval.harness.methods import SETS, Method, parse_methods
from ph3_eval.harness.nq_task import NQTask
from ph3_eval.harness.plan import Comparison
from ph3_eval.harness.price_tasks import TokenTimeTask
from ph3_eval.harness.steering import Options
from ph3_eval.harness.task import PromptTask, wrap
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from ph3_eval.heads.mask import load_mask
from ph3_eval.heads.names import NAMES
from ph3_eval.redaction import redacted
from ph3_eval.search.settings import PAPERS_TASK

ALPHAS = (0.5, 1.0, 2.0)
DEV_DOCUMENTS = 50  # for choosing alpha


def compare(plan: Sequence[Comparison], out: Path) -> list[Path]:
    """Run what `out` does not hold yet, and give the results file of everything planned."""
    by_model: dict[ModelSpec, list[Comparison]] = defaultdict(list)
    for each in plan:
        load_tasks(each.tasks, each.metadata)
        if each.mask_task:
            load_search_tasks(each.search("gates-memory"))
        for name in each.models:
            spec = ModelSpec(
                name, each.model_args, each.dtype, each.device, each.apply_chat_template
            )
            check_model(spec.arguments(), chat=spec.chat)
            by_model[spec].append(each)
    paths = []
    for spec, comparisons in by_model.items():
        paths += _ModelRuns(spec, out).run(comparisons)
        gc.collect()
        torch.cuda.empty_cache()
    return paths


def _say(message: str) -> None:
    if is_main():
        tqdm.write(message, file=sys.stderr)


def _folder_name(text: str) -> str:
    return re.sub(r"[^\w+=.-]+", "_", text).strip("._")[-80:]


def _applies(method: Method, task: PromptTask) -> bool:
    if method.decoding and task.OUTPUT_TYPE != "generate_until":
        _say(f"{method.label} cannot apply to {task.task_name}, which generates no text.")
    elif method.instruction and not task.takes_instruction:
        _say(f"{method.label} cannot apply to {task.task_name}, which takes no instruction.")
    else:
        return True
    return False


@cache
def _environment() -> dict[str, Any]:
    info: dict[str, Any] = {}
    add_env_info(info)  # takes seconds
    return info


class _ModelRuns:
    def __init__(self, spec: ModelSpec, out: Path) -> None:
        self._spec, self._out = spec, out
        self._lm = spec.load(skip_unknown=True)
        self._info = self._lm.get_model_info()
        self._fingerprint = self._lm.fingerprint()
        self._chat_template = self._lm.chat_template(True) if spec.chat else None

    def run(self, comparisons: Sequence[Comparison]) -> list[Path]:
        paths = []
        plan = [(each, self._applicable_methods(each)) for each in comparisons]
        for each, methods in plan:
            self._check_mask_task(each, methods)
            for method in methods:
                if method.mask and (method.mask not in NAMES or self._stored(method)):
                    path = self._stored(method) or method.mask
                    load_mask(path).check_chat(self._spec.chat, self._lm.options.transfer)
        with self._lm.remembering():
            for each, methods in plan:
                for method in tqdm(methods, self._spec.name, unit="method", disable=not is_main()):
                    self._make_missing_mask(method, each)
                    for name in each.tasks:
                        for task in self._tasks(name, each, method, "test"):
                            if _applies(method, task):
                                tuned = self._tuned(method, name, task, each)
                                paths.append(self._result(tuned, task, each.limit, self._out))
        return paths

    def _tasks(self, name: str, each: Comparison, method: Method, split: str) -> list[PromptTask]:
        chosen = {"instruction": method.instruction, "split": split}
        tasks = load_tasks([name], self._spec.arguments() | each.metadata | chosen)
        for task in tasks:
            if each.gen_kwargs and task.OUTPUT_TYPE == "generate_until":
                given = simple_parse_args_string(each.gen_kwargs)
                task.set_config("generation_kwargs", given, update=True)
        return tasks

    def _applicable_methods(self, each: Comparison) -> list[Method]:
        """One that cannot apply to this model is left out of a set, and refused if it is named."""
        methods = parse_methods(each.methods)
        plain = [method for method in methods if not method.decoding]
        if plain == methods or (packable(self._lm.model) and self._lm.options.fast):
            return methods
        problem = f"CAD and AdaCAD cannot apply to {self._spec.name}: they need the fast decoder."
        if SETS.keys().isdisjoint(each.methods):
            raise PH3Error(problem)
        _say(problem)
        return plain

    def _check_mask_task(self, each: Comparison, methods: Sequence[Method]) -> None:
        """Refuse a stored mask that was not made on the task that the user asked for."""
        if not each.mask_task:
            return
        for method in methods:
            if not (path := self._stored(method)):
                continue
            search = each.search(str(method.mask))
            wanted = recorded_name(load_search_tasks(search))
            if (load_mask(path).recipe or {}).get("task") != wanted:
                raise PH3Error(
                    f"The stored {method.mask} mask, {path}, was not made on {wanted}. Make one "
                    f"with `ph3-eval mask --task {each.mask_task} --out FILE`, and give FILE to "
                    "--methods."
                )

    def _stored(self, method: Method) -> Path | None:
        if method.mask not in NAMES:
            return None
        lm = self._lm
        return store.find(method.mask, identify(lm.model), lm.options.transfer, self._spec.chat)

    def _make_missing_mask(self, method: Method, each: Comparison) -> None:
        if method.mask not in NAMES or all(gather(self._stored(method))):
            return
        with making(method.mask, self._lm):
            if all(gather(self._stored(method))):
                return
            _say(f"No {method.mask} mask is stored for {self._spec.name}, so one is being made.")
            search = each.search(method.mask)
            _, path = make_and_store(self._lm, load_search_tasks(search), search, self._spec.chat)
            _say(f"Stored it as {path}.")

    def _tuned(self, method: Method, name: str, task: PromptTask, each: Comparison) -> Method:
        """CAD with the alpha that is best on dev: of the masks' task, or of NQ for NQ."""
        if method.decoding != "cad" or method.alpha is not None:
            return method
        is_nq = isinstance(task, NQTask)
        name, metric = (name, "recall") if is_nq else (each.mask_task or PAPERS_TASK, "rc")

        def on_dev(candidate: Method) -> float:
            dev = self._tasks(name, each.model_copy(update={"known_from": None}), method, "dev")[0]
            path = self._result(candidate, dev, DEV_DOCUMENTS, self._out / ".dev")
            scores = json.loads(path.read_bytes())["results"][dev.task_name]
            return float(scores.get(f"{metric},none", 0))

        return max((replace(method, alpha=alpha) for alpha in ALPHAS), key=on_dev)

    def _result(self, method: Method, task: PromptTask, limit: int | None, out: Path) -> Path:
        lm = self._lm
        chosen = {
            key: getattr(method, key) for key in ("mask", "k", "strength", "decoding", "alpha")
        }
        flags = {key: value for key, value in chosen.items() if value is not None}
        chat = self._spec.chat
        steering = lm.select(Options(**flags, transfer=lm.options.transfer), chat)
        key = digest(
            *(self._fingerprint, steering.record(), method.instruction, task.settings(), limit),
            # As it is filled in today, since a template may hold the date.
            *(self._chat_template, wrap("", lm.apply_chat_template if chat else None)),
            isinstance(task, TokenTimeTask) and (machine(lm.device), lm.batch_size, lm.options),
        )
        folder = out / _folder_name(method.label) / f"{_folder_name(task.task_name)}-{key[:12]}"
        # A draft lies one folder deeper, so only a finished run matches.
        if done := gather(sorted(folder.glob("*/results_*.json")))[0]:
            return done[-1]

        model_args = redacted(self._spec.arguments() | flags)
        tracker = EvaluationTracker()
        tracker.general_config_tracker.log_experiment_args(
            "ph3", model_args, None, self._chat_template, self._spec.chat
        )
        with lm.steered(steering):
            tasks = {"tasks": {task.task_name: task}}
            results = evaluate(lm, tasks, limit=limit, apply_chat_template=self._spec.chat)
            config = {"model": "ph3", "model_args": model_args, "limit": limit}
            config |= self._info | {"device": str(lm.device), "ph3": lm.record()}
        path = folder
        if results is not None:
            results |= {"config": config, "date": time.time()} | _environment()
            add_tokenizer_info(results, lm)
            path = result_files.save(tracker, results, results.pop("samples"), folder)
        return gather(path)[0]
