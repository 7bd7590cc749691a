"""Making a mask for a model that lm-eval has loaded, and storing it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Self

from filelock import FileLock

from ph3_eval import files, journal
from ph3_eval.distributed import gather, is_main
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.fingerprint import loaded_digest
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.loading import study
from ph3_eval.harness.tasks.index import SearchTask, load_search_tasks, recorded_name
from ph3_eval.hashing import digest
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from ph3_eval.heads.mask import Mask, check_room
from ph3_eval.methods.base import Search
from ph3_eval.methods.choice import parse_mask
from ph3_eval.methods.making import make_mask
from ph3_eval.methods.request import MaskRequest
from ph3_eval.redaction import redacted
from ph3_eval.search.study import Study


@dataclass(frozen=True)
class SearchTasks:
    """The tasks that a method is made or tuned on."""

    name: str
    tasks: list[SearchTask]

    @classmethod
    def load(cls, name: str) -> Self:
        tasks = load_search_tasks(name)
        for task in tasks:
            task.relation.check_splits("locate", "dev")
        return cls(recorded_name(name, tasks), tasks)

    def digest(self) -> str:
        """A task's own settings cover the split that it scores, and a search reads the others."""
        return digest([(task.settings(), task.config.dataset_kwargs) for task in self.tasks])

    def studies(self, lm: PH3LM, spec: ModelSpec) -> list[Study]:
        return [study(lm, task, spec.chat, spec.system) for task in self.tasks]


def make(
    lm: PH3LM, request: MaskRequest, tasks: SearchTasks, spec: ModelSpec, stores: bool = False
) -> Mask:
    studies, start = tasks.studies(lm, spec), partial(_built_on, lm, request, spec, stores)
    search = Search(studies, tasks.name, request.target, request.options, request.seed, start)
    with lm.remembering(), _resuming(lm, request, tasks, spec):
        mask = make_mask(request.method, search, request.dev_prompts)
    arguments = {
        key: value
        for key, value in lm.load_args.items()
        if key != "tokenizer" or isinstance(value, str)
    }
    setting = {
        "task_version": max((task.VERSION for task in tasks.tasks), key=str),
        "chat_template": spec.chat,
        **({"system_instruction": spec.system} if spec.system else {}),
        "model_args": {key: str(value) for key, value in redacted(arguments).items()},
        "dtype": str(lm.model.dtype).removeprefix("torch."),
        "versions": {name: version(name) for name in ("ph3-eval", "torch", "transformers")},
    }
    return mask.model_copy(update={"recipe": (mask.recipe or {}) | setting})


def _resuming(
    lm: PH3LM, request: MaskRequest, tasks: SearchTasks, spec: ModelSpec
) -> AbstractContextManager[None]:
    """A user's own method starts afresh, since its code may have changed or may edit the model.

    A search inside another one shares that one's record.
    """
    if not request.method.is_built_in or journal.is_recording():
        return nullcontext()
    asked = request.name, request.options.model_dump(), request.seed, request.dev_prompts
    # The files that a fresh model's fingerprint rests on may have changed since it was loaded.
    model = lm.fingerprint(), lm.is_fresh and loaded_digest(lm.model, lm.tokenizer)
    return journal.resuming(model, spec.chat, spec.system, asked, tasks.digest())


def _built_on(lm: PH3LM, request: MaskRequest, spec: ModelSpec, keeps: bool) -> Mask | None:
    """The stored mask that a method builds on, or a new one. `keeps` stores a default one."""
    if request.method.builds_on is None:
        return None
    choice, selector = parse_mask(request.method.builds_on), lm.selector(spec.chat)
    if all(gather(selector.has_stored(choice))):
        return selector.select(choice).mask
    task = None if request.task == request.method.task else request.task
    first = MaskRequest.parse(choice.maker, choice.target, {}, task, seed=request.seed)
    tasks = SearchTasks.load(first.task)
    if keeps and not (task or spec.system or request.seed):
        return make_and_store(lm, first, tasks, spec)[0]
    return make(lm, first, tasks, spec)


def stored_at(lm: PH3LM, request: MaskRequest, spec: ModelSpec) -> Path:
    """Where a mask's name will find it."""
    if request.method.is_control(request.options):
        raise PH3Error(
            f"This mask is a control, and must not pass for {request.name}. Give it a file with "
            "--out or, in Python, pass store=False."
        )
    path = store.destination(request.name, identify(lm.model), spec.chat)
    check_room(path, request.method.files)
    return path


def make_and_store(
    lm: PH3LM,
    request: MaskRequest,
    tasks: SearchTasks,
    spec: ModelSpec,
    out: Path | None = None,
    force: bool = False,
) -> tuple[Mask, Path]:
    """Write the mask to `out`, or to where its name will find it."""
    path = out or stored_at(lm, request, spec)
    files.check_new(path, force=force)
    check_room(path, request.method.files)
    mask = make(lm, request, tasks, spec, stores=out is None)
    if is_main():
        mask.save(path)
    gather(None)  # no process goes on before the file is there
    return mask, path


@contextmanager
def making(name: str, lm: PH3LM) -> Iterator[None]:
    """Wait for any other command that is making this mask for a model of this shape."""
    with ExitStack() as stack:
        if is_main():
            folder = store.user_folder()
            files.check_folder(folder)
            key = digest(name, identify(lm.model).model_dump(include={"layers", "heads"}))
            stack.enter_context(FileLock(folder / ".locks" / key[:16]))
        gather(None)
        yield
