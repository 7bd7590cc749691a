"""Getting methods ready for one model: making missing masks, and tuning options on dev."""

import json
import sys
from pathlib import Path

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval import files
from ph3_eval.distributed import gather, is_main
from ph3_eval.errors import NothingKnownError, PH3Error
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.comparing.plan import Comparison
from ph3_eval.harness.masks import SearchTasks, make_and_store, making
from ph3_eval.hashing import digest
from ph3_eval.heads.foreign import probe
from ph3_eval.heads.mask import load_mask
from ph3_eval.methods.choice import Choice, parse_methods
from ph3_eval.methods.making import open_grid, tune_options
from ph3_eval.methods.request import MaskRequest
from ph3_eval.methods.selection import Selection
from ph3_eval.reading.json_file import read_json
from ph3_eval.reports.mask_summary import doubt, unclear_gain
from ph3_eval.search.dev import Gain
from ph3_eval.search.grid import setting_name
from ph3_eval.search.tuning import Trial, best


def say(message: str) -> None:
    if is_main():
        tqdm.write(message, file=sys.stderr)


class Preparer:
    def __init__(self, lm: PH3LM, spec: ModelSpec, model_key: str, folder: Path) -> None:
        """`folder` keeps what tuning has found, under `model_key` among other things."""
        self._lm, self._spec, self._model_key, self._folder = lm, spec, model_key, folder
        self._selector = lm.selector(spec.chat)
        self._probe: Tensor | None = None

    def check_model_is_unchanged(self) -> None:
        """A user's hooks may leave the model changed, and every later row wrong."""
        if self._probe is not None and not torch.allclose(probe(self._lm.model), self._probe):
            raise PH3Error(
                "A method left the model changed after its block, so nothing more was saved. Undo "
                "every hook and edit on leaving it, and load the model again."
            )

    def checked(self, each: Comparison) -> list[Choice]:
        """A comparison's methods, once whatever can be refused before any work has been."""
        choices = parse_methods(each.methods)
        for choice in choices:
            if self._probe is None and not choice.method.is_built_in:
                self._probe = probe(self._lm.model)
            if not choice.stored_name or self._selector.stored(choice):
                self._check_mask_task(choice, each.mask_task)
                self._selector.select(choice)
        return choices

    def _check_mask_task(self, choice: Choice, task: str | None) -> None:
        """Refuse a stored mask that was not made on the task that the user asked for."""
        if task and (path := self._selector.stored(choice)):
            wanted = SearchTasks.load(task).name
            if (load_mask(path).recipe or {}).get("task") != wanted:
                raise PH3Error(
                    f"The stored {choice.stored_name} mask, {path}, was not made on {wanted}. Make "
                    f"one with `ph3-eval mask --task {task} --out FILE`, and give FILE to "
                    "--methods."
                )

    def prepared(self, choice: Choice, task: str | None) -> Selection | None:
        """None for a method that would choose between sources, and has no cases to learn from."""
        try:
            if choice.stored_name:
                self._make_if_missing(choice, task)
        except NothingKnownError as error:
            if not choice.method.chooses_source:
                raise
            say(f"{choice.text} is left out. {error}")
            return None
        if not open_grid(choice):
            selection = self._selector.select(choice)
            if selection.mask and (weak := doubt(selection.mask)):
                say(f"{choice.text}: {weak}")
            return selection
        tasks = SearchTasks.load(task or choice.method.task)
        try:
            trials, gain = self._trials(choice, tasks)
        except NothingKnownError:
            say(f"{choice.text} is not tuned, since {tasks.name} gives this model no dev case.")
            return self._selector.select(choice)
        setting = best(trials, choice.target).setting
        say(f"{choice.text}: {setting_name(**setting)} is best on the dev split of {tasks.name}.")
        if not gain.is_clear:
            say(f"{choice.text}: {unclear_gain(gain.better, gain.worse)}")
        return self._selector.select(choice.with_options(setting), tasks.name)

    def _make_if_missing(self, choice: Choice, task: str | None) -> None:
        def is_stored() -> bool:
            return all(gather(self._selector.stored(choice)))

        if is_stored():
            return
        request = MaskRequest.parse(choice.maker, choice.target, {}, task)
        with making(request.name, self._lm):
            if not is_stored():
                say(
                    f"No {request.name} mask is stored for {self._spec.name}, so one is being made."
                )
                tasks = SearchTasks.load(request.task)
                say(f"Stored it as {make_and_store(self._lm, request, tasks, self._spec)[1]}.")

    def _trials(self, choice: Choice, tasks: SearchTasks) -> tuple[list[Trial], Gain]:
        untuned = self._selector.select(choice).steering
        key = digest(
            *(self._model_key, untuned.key, untuned.instruction, repr(open_grid(choice))),
            choice.method.identity(choice.target),
            tasks.digest(),
        )
        path = self._folder / f"{choice.method.name}-tuned-{gather(key)[0][:12]}.json"
        if all(gather(path.is_file())):
            kept = read_json(path)
            return [Trial(**each) for each in kept["trials"]], Gain(*kept["gain"])
        trials, gain = tune_options(choice, self._selector, tasks.studies(self._lm, self._spec))
        self.check_model_is_unchanged()
        if is_main():
            kept = {"trials": [each._asdict() for each in trials], "gain": gain}
            files.write(path, json.dumps(kept, indent=1))
        return trials, gain
