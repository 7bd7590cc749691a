"""A model beside conflict tasks, as mask search and the mechanism experiments see it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ph3_eval.conflicts.answers.replies import opens_thought
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.steering import Steering
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend import PH3LM, generation
from ph3_eval.harness.backend.asking import is_told_not_to_think
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.tasks.index import SearchTask, load_conflict_tasks
from ph3_eval.harness.tasks.records import RecordsTask
from ph3_eval.methods.pruning import PAPERS_TASK
from ph3_eval.methods.selection import Selection
from ph3_eval.search.study import Study


def load_study(model: str, task: str = PAPERS_TASK, **settings: Any) -> Study:
    """A model beside a conflict task. `settings` are the fields of `ModelSpec`."""
    spec, (conflict_task, *others) = ModelSpec(model, **settings), load_conflict_tasks(task)
    if others:
        raise PH3Error(f"{task} is not one conflict task, such as {PAPERS_TASK}.")
    return study(spec.load(), conflict_task, spec.chat, spec.system)


def study(lm: PH3LM, task: SearchTask, chat: bool, system: str | None = None) -> Study:
    """It asks the model as the evaluation does, through the task's own requests."""
    task.bind(lm, lm.apply_chat_template if chat else None, system)
    if isinstance(task, RecordsTask):
        task.check_facts_fit([*task.relation.facts["locate"], *task.relation.facts["dev"]])

    def generate(prompts: Sequence[Prompt], steering: Steering) -> list[str]:
        with lm.steered(Selection(steering)), lm.verbatim():
            return task.answer(lm, list(map(task.request, prompts)))

    hides_thought = task.asker.strips_thought and not is_told_not_to_think(lm)
    thinks = bool(hides_thought or opens_thought(task.wrapped("")))
    encode = partial(generation.encode, lm)
    return Study(
        lm.model,
        lm.tokenizer,
        task.task_name,
        task.relation,
        task.wrapped,
        encode,
        generate,
        thinks,
        has_system=bool(system or task.config.description),
        check_plain_text=task.asker.check_bos,
    )
