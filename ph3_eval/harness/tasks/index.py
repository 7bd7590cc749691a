"""Finding our tasks by name, group or file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from lm_eval.tasks import TaskManager

from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.files import TASKS
from ph3_eval.harness.conflict_task import ConflictTask
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.records import RecordsTask
from ph3_eval.reading.yaml_file import check_yaml, read_task_yaml

SearchTask = ConflictTask | RecordsTask


def our_tasks(metadata: dict[str, Any] | None = None, groups: Sequence[Path] = ()) -> TaskManager:
    """Indexes our tasks alone, since lm-eval's own take seconds, and any beside `groups`."""
    folders = [TASKS, *(path.parent for path in groups)]
    return TaskManager(include_path=folders, include_defaults=False, metadata=metadata)


def build(manager: TaskManager, name: str, flat: bool = False) -> list[Any]:
    """What a name or YAML file stands for: a group (unless `flat`), or tasks."""
    if name not in manager.all_tasks and not Path(name).expanduser().is_file():
        raise unknown_name("task or task file", name, manager.all_tasks)
    try:
        is_group = name not in manager.all_tasks and "group" in (own := read_task_yaml(Path(name)))
        loaded = manager.load(
            [own["group"] if is_group and own["group"] in manager.all_tasks else name]
        )
    except PH3Error:
        raise
    except (yaml.YAMLError, TypeError, KeyError, ValueError, ImportError) as error:
        raise PH3Error(f"Cannot load the task {name}: {error}") from None
    groups = [] if flat else list(loaded["groups"].values())[:1]
    return groups or list(loaded["tasks"].values())


def load_tasks(names: Sequence[str], metadata: dict[str, Any] | None = None) -> list[PromptTask]:
    """Our tasks by name, group or YAML file."""
    given = [path for name in names if (path := Path(name).expanduser()).is_file()]
    for path in given:
        check_yaml(path)
    manager = our_tasks(metadata, [path for path in given if "group" in read_task_yaml(path)])
    tasks: dict[str, PromptTask] = {}
    for name in names:
        for task in build(manager, name, flat=True):
            if not isinstance(task, PromptTask):
                raise PH3Error(f"{name} is not a ph3-eval task. Run it with `ph3-eval run`.")
            earlier = tasks.setdefault(task.task_name, task)
            if earlier is not task and earlier.digest() != task.digest():
                raise PH3Error(f"Two different tasks are named {task.task_name}. Rename one.")
    return list(tasks.values())


def load_search_tasks(name: str) -> list[SearchTask]:
    """Those that masks can be made and chosen on."""
    tasks = load_tasks([name])
    usable = [task for task in tasks if isinstance(task, SearchTask)]
    if usable != tasks:
        raise PH3Error(
            f"{name} is not a conflict task, such as ph3_world_capital, a task of records, or a "
            "group of them."
        )
    return usable


def load_conflict_tasks(name: str) -> list[ConflictTask]:
    tasks = load_search_tasks(name)
    templated = [task for task in tasks if isinstance(task, ConflictTask)]
    if templated != tasks:
        raise PH3Error(
            f"{name} has passages of its own, and this needs a conflict task that is made of "
            "templates, such as ph3_world_capital."
        )
    return templated


def recorded_name(name: str, tasks: Sequence[PromptTask]) -> str:
    """What a mask's recipe calls a task or group, with no path of the user's."""
    return str(tasks[0].task_name) if len(tasks) == 1 else Path(name).name.removesuffix(".yaml")
