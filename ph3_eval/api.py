"""What the commands do, as Python functions that also take a model that is loaded already."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pandas import DataFrame
from pydantic import ValidationError

from ph3_eval import files
from ph3_eval.conflicts.facts import Source
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.distributed import gather, is_main
from ph3_eval.errors import PH3Error, describe
from ph3_eval.harness import ask as asking
from ph3_eval.harness import masks
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.comparing import compare as comparing
from ph3_eval.harness.comparing.plan import Comparison
from ph3_eval.heads import store as mask_store
from ph3_eval.heads.hooks import frozen
from ph3_eval.heads.layout import Model
from ph3_eval.heads.mask import Mask, load_mask
from ph3_eval.methods.base import DEV_PROMPTS, Method
from ph3_eval.methods.choice import Given, parse_methods
from ph3_eval.methods.registry import DEFAULT_MASK_METHOD
from ph3_eval.methods.request import MaskRequest
from ph3_eval.reports.frames import frame

logger = logging.getLogger(__name__)


@contextmanager
def _model(model: Model, tokenizer: Any, *settings: Any) -> Iterator[ModelSpec]:
    """A loaded model is left in the mode that it came in."""
    is_named = isinstance(model, str | Path)
    name = str(model) if is_named else getattr(model, "name_or_path", "") or "model"
    spec = ModelSpec(name, *settings, loaded=None if is_named else model, tokenizer=tokenizer)  # type: ignore[misc]
    spec.check()
    with nullcontext() if is_named else frozen(model):
        yield spec


def make_mask(
    model: Model,
    tokenizer: Any = None,
    *,
    target: Source | None = None,
    method: str | Method = DEFAULT_MASK_METHOD,
    task: str | Path | None = None,
    dev_prompts: int = DEV_PROMPTS,
    seed: int = 0,
    apply_chat_template: bool = False,
    system_instruction: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
    model_args: str = "",
    store: bool = True,
    force: bool = False,
    **options: Any,
) -> Mask:
    """Make a mask, as `ph3-eval mask` does. `options` are the method's own, such as `steps`.

    With `store`, it is kept under its name; only with `force` does it replace an earlier one.
    """
    request = MaskRequest.parse(method, target, options, str(task or ""), dev_prompts, seed)
    tasks, chat = masks.SearchTasks.load(request.task), apply_chat_template
    if store:
        files.check_folder(mask_store.user_folder())
    with _model(model, tokenizer, model_args, dtype, device, chat, system_instruction) as spec:
        lm = spec.load()
        path = masks.stored_at(lm, request, spec) if store else None
        mask = masks.make(lm, request, tasks, spec, store)
    if path and is_main():
        if force or not path.exists():
            mask.save(path)
        elif load_mask(path).sha256 != mask.sha256:
            logger.warning(
                "The name %s still means the earlier %s. To replace it, pass force=True.",
                *(request.name, path),
            )
    gather(None)
    return mask


def compare(
    model: Model,
    tokenizer: Any = None,
    *,
    tasks: str | Path | Iterable[str | Path] = "ph3_conflicts",
    methods: Given | Iterable[Given] = "baselines",
    limit: int | None = None,
    out: str | Path = "results",
    **flags: Any,
) -> DataFrame:
    """Run methods by tasks, as `ph3-eval compare` does, and give the leaderboard's lines.

    `flags` are that command's others, such as `mask_task` and `apply_chat_template`.
    """
    names = [tasks] if isinstance(tasks, str | Path) else tasks
    chosen = [methods] if isinstance(methods, Given | type) else list(methods)
    given: dict[str, Any] = {key: str(v) if isinstance(v, Path) else v for key, v in flags.items()}
    try:
        each = Comparison(tasks=list(map(str, names)), methods=chosen, limit=limit, **given)
    except ValidationError as error:
        raise PH3Error(f"Bad argument for compare: {describe(error)}.") from None
    if not (parse_methods(each.methods) and each.all_tasks):
        raise PH3Error("Nothing to compare. Name at least one method and one task.")
    files.check_folder(Path(out))
    with _model(model, tokenizer, *each.model_settings) as spec:
        return frame(comparing.compare([(spec, each)], Path(out)))


def ask(
    model: Model,
    tokenizer: Any = None,
    *,
    question: str,
    context: str | Sequence[object] | None = None,
    methods: Given | Iterable[Given] = (),
    prompt: str | None = None,
    closed_book: str | None = None,
    max_tokens: int | None = None,
    apply_chat_template: bool = False,
    system_instruction: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
    model_args: str = "",
) -> DataFrame:
    """Answer one question under each method, as `ph3-eval ask` does."""
    chosen = [methods] if isinstance(methods, Given | type) else list(methods)
    wording = PassagePrompts(prompt, closed_book)
    settings = model_args, dtype, device, apply_chat_template, system_instruction
    with _model(model, tokenizer, *settings) as spec:
        return DataFrame(asking.ask(spec, question, context, chosen, wording, max_tokens))
