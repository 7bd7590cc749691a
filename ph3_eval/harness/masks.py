"""Making a mask for a model that lm-eval has loaded, and storing it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from ph3_eval import files
from ph3_eval.distributed import gather, is_main
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.conflict_task import ConflictTask
from ph3_eval.harness.fingerprint import digest
from ph3_eval.harness.loading import study
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.names import NAMES
from ph3_eval.redaction import redacted
from ph3_eval.search.make import make_mask
from ph3_eval.search.settings import ALL_TASKS, CONFLICT_TASKS, Search


def recorded_name(tasks: Sequence[ConflictTask]) -> str:
    """What a mask's recipe calls its task or group, with no path of the user's."""
    names = [str(task.task_name) for task in tasks]
    return ALL_TASKS if set(names) == set(CONFLICT_TASKS) else "+".join(names)


@contextmanager
def making(name: str, lm: PH3LM) -> Iterator[None]:
    """Wait for any other command that is making this mask for a model of this shape."""
    with ExitStack() as stack:
        if is_main():
            folder = store.user_folder()
            files.check_folder(folder)
            key = digest(NAMES[name], identify(lm.model).model_dump(include={"layers", "heads"}))
            stack.enter_context(FileLock(folder / ".locks" / key[:16]))
        gather(None)
        yield


def make_and_store(
    lm: PH3LM,
    tasks: Sequence[ConflictTask],
    search: Search,
    chat: bool,
    out: Path | None = None,
    force: bool = False,
) -> tuple[Mask, Path]:
    """Write the mask to `out`, or to where its name will find it."""
    path = out or store.destination(search.name, identify(lm.model), chat)
    files.check_new(path, force=force)
    with lm.remembering():
        mask = make_mask({task.task_name: study(lm, task, chat) for task in tasks}, search)
    setting = {
        "task": recorded_name(tasks),
        "task_version": max(task.VERSION for task in tasks),
        "chat_template": chat,
        "model_args": {key: str(value) for key, value in redacted(lm.load_args).items()},
        "dtype": str(lm.model.dtype).removeprefix("torch."),
        "versions": {name: version(name) for name in ("ph3-eval", "torch", "transformers")},
    }
    mask = mask.model_copy(update={"recipe": (mask.recipe or {}) | setting})
    if is_main():
        mask.save(path)
    gather(None)  # no process goes on before the file is there
    return mask, path
