"""`ph3-eval run`: lm-eval's own flags and evaluator, with our tasks and backend registered."""

import argparse
import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import reduce
from inspect import signature
from pathlib import Path
from typing import Any

from lm_eval._cli.run import Run
from lm_eval.config.evaluate_config import EvaluatorConfig
from lm_eval.utils import handle_non_serializable, make_table, setup_logging

from ph3_eval import files
from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.logs import filtered
from ph3_eval.reading.yaml_file import check_yaml
from ph3_eval.redaction import HIDDEN, redacted, secrets_in

_SEEDS = ("random_seed", "numpy_random_seed", "torch_random_seed", "fewshot_random_seed")
# Backends that start no workers, whose errors would have to be seen.
_IN_ONE_PROCESS = ("ph3", "hf", "local-completions", "local-chat-completions")
_STDERR = 2


def run(arguments: list[str]) -> None:
    setup_logging(logging.WARNING)  # unless LMEVAL_LOG_LEVEL asks for more
    parser = argparse.ArgumentParser(prog="ph3-eval")
    Run.create(parser.add_subparsers(dest="command"))
    args = parser.parse_args(["run", *(arguments or ["--help"])])
    try:
        config = EvaluatorConfig.from_cli(args)
    except (ValueError, TypeError) as error:
        raise PH3Error(str(error)) from None
    if not config.tasks:
        raise PH3Error("No task is named. Add --tasks, such as --tasks ph3_conflicts.")
    if config.output_path:
        out = Path(config.output_path)
        files.check_folder(out.parent if out.suffix == ".json" else out)
    _check_backend(config, args.device)
    if config.use_cache and config.model != "ph3":
        from ph3_eval.harness.backend.fingerprint import arguments_digest

        # lm-eval keys its cache by the request alone, so each model gets a file of its own.
        model = arguments_digest(config.model, config.model_args)[:16]
        args.use_cache = config.use_cache = f"{config.use_cache}_{model}"
    own_path = config.include_path
    args.include_path = config.include_path = [str(files.TASKS), *filter(None, [own_path])]
    secrets = list(secrets_in([config.model_args, config.gen_kwargs]))
    if not (config.wandb_args or config.trackio_args or config.hf_hub_log_args):
        manager, tasks = _tasks(config, only_ours=not own_path)
        with _hiding(secrets):
            _evaluate(config, manager, tasks)
    elif secrets:
        raise PH3Error(
            "lm-eval would upload the credentials in these arguments with the results. Give them "
            "in the environment instead, as HF_TOKEN or OPENAI_API_KEY."
        )
    else:
        args.func(args)  # lm-eval's command does the uploading


@contextmanager
def _hiding(secrets: list[str]) -> Iterator[None]:
    """Keep `secrets` out of lm-eval's log and of its errors."""

    def hidden(text: str) -> str:
        return reduce(lambda rest, secret: rest.replace(secret, HIDDEN), secrets, text)

    def scrub(record: logging.LogRecord) -> bool:
        record.msg, record.args = hidden(record.getMessage()), ()
        return True

    names = [name for name in logging.root.manager.loggerDict if name.startswith("lm_eval")]
    with filtered(names if secrets else (), scrub):
        try:
            yield
        except OSError as error:
            raise PH3Error(hidden(str(error))) from None


@contextmanager
def _children_silent() -> Iterator[None]:
    """lm-eval ends by running git, which calls it fatal that a folder is no repository."""
    earlier = os.get_inheritable(_STDERR)
    os.set_inheritable(_STDERR, False)
    try:
        yield
    finally:
        os.set_inheritable(_STDERR, earlier)


def _check_backend(config: EvaluatorConfig, named_device: str | None) -> None:
    from lm_eval.api.registry import get_model

    from ph3_eval.harness.backend.arguments import take_ours
    from ph3_eval.harness.backend.models import check_model

    try:
        get_model(config.model)
    except (ValueError, ImportError) as error:
        raise PH3Error(str(error)) from None
    if config.model == "ph3":
        take_ours(dict(config.model_args))
    elif steering := sorted(config.model_args.keys() & {"method", "mask", "decoding"}):
        raise PH3Error(f"{steering[0]}= needs --model ph3, not --model {config.model}.")
    if config.model in ("ph3", "hf"):
        if config.device and "device" in config.model_args:
            raise PH3Error("Give the device with --device, not in --model_args.")
        # lm-eval's default device stands for any that there is.
        is_meant = named_device or config.device != EvaluatorConfig().device
        device = {"device": config.device} if config.device and is_meant else {}
        arguments = device | config.model_args
        check_model(arguments, config.model == "ph3", bool(config.apply_chat_template))


def _tasks(config: EvaluatorConfig, only_ours: bool) -> tuple[Any, list[Any]]:
    """The task manager, and the tasks and groups, built before any model is loaded."""
    from ph3_eval.harness.tasks.index import build, our_tasks

    listed = [config.tasks] if isinstance(config.tasks, str) else config.tasks
    names = list(dict.fromkeys(name for each in listed for name in each.split(",")))
    for path in filter(Path.is_file, map(Path, names)):
        check_yaml(path)
    manager = our_tasks(config.metadata)
    if only_ours and all(n in manager.all_tasks or _is_our_file(Path(n)) for n in names):
        return manager, [item for name in names for item in build(manager, name)]
    try:
        return config.process_tasks(config.metadata), list(config.tasks)
    except ValueError as error:
        raise PH3Error(
            f"{str(error).rstrip('.')}. Ours are: {', '.join(manager.all_tasks)}."
        ) from None


def _is_our_file(path: Path) -> bool:
    inside = path.resolve().parent == files.TASKS
    return path.is_file() and (inside or b"!function ph3_eval." in path.read_bytes())


def _evaluate(config: EvaluatorConfig, manager: Any, tasks: list[Any]) -> None:
    from lm_eval.evaluator import simple_evaluate
    from lm_eval.loggers import EvaluationTracker

    from ph3_eval.harness.comparing.results import save

    if config.samples:
        loaded = manager.load(tasks)
        for name in config.samples.keys() - loaded["tasks"].keys():
            raise unknown_name("task in this run for --samples", name, loaded["tasks"])
    names = signature(simple_evaluate).parameters
    flags = {name: getattr(config, name) for name in names if hasattr(config, name)}
    flags |= {"cache_requests": False} | config.cache_requests
    flags |= dict(zip(_SEEDS, config.seed or [None] * len(_SEEDS), strict=True))
    tracker = EvaluationTracker()
    try:
        with _children_silent() if config.model in _IN_ONE_PROCESS else nullcontext():
            results = simple_evaluate(
                **flags | {"tasks": tasks, "task_manager": manager, "evaluation_tracker": tracker}
            )
    except NotImplementedError as error:
        raise PH3Error(f"--model {config.model} cannot run one of these tasks. {error}") from None
    except ModuleNotFoundError as error:
        raise PH3Error(
            f"{error} For a server, ph3-eval's `api` extra installs what is needed."
        ) from None
    if results is None:  # not the main process
        return
    samples = results.pop("samples", None)
    results["config"] = redacted(results["config"])
    if config.show_config:
        print(json.dumps(results, indent=2, default=handle_non_serializable, ensure_ascii=False))
    scope = "a slice, by --samples" if config.samples else f"limit: {config.limit}"
    print(f"{config.model} ({redacted(config.model_args)}), {scope}")
    for kind in ("results", "groups"):
        if kind in results:
            print(make_table(results, kind))
    if config.output_path:
        print(f"Wrote {save(tracker, results, samples, Path(config.output_path))}.")
