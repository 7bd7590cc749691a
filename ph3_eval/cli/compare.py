"""`ph3-eval compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from ph3_eval import files
from ph3_eval.cli import options
from ph3_eval.methods.registry import METHODS, SETS


class ListsCommand(TyperCommand):
    """Lets --methods and --tasks take several words, as lm_eval's --tasks does."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined: list[str] = []
        for arg in args:
            if joined[-2:-1] in (["--methods"], ["--tasks"]) and not arg.startswith("-"):
                joined[-1] += f",{arg}"
            else:
                joined.append(arg)
        return super().parse_args(ctx, joined)


def compare(
    models: Annotated[
        list[str] | None, Argument(metavar="MODEL...", help="Hugging Face names or model folders.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        Option(
            help=f"Any of {', '.join([*METHODS, *SETS])}; a mask file; a PEFT adapter's "
            "folder; or module:Class, a method of your own. One direction is named like memory "
            "or gates-memory. Add settings as in context:k=3+prompt.",
            show_default="baselines",
        ),
    ] = None,
    tasks: Annotated[
        list[str] | None, Option(help="Task names or YAML files.", show_default="ph3_conflicts")
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Use this many documents of each task.")
    ] = None,
    out: Annotated[Path, Option(help="Results go here, and finished ones are reused.")] = Path(
        "results"
    ),
    config: Annotated[
        Path | None, Option(help="A YAML list of comparisons. Flags override it.")
    ] = None,
    mask_task: Annotated[
        str | None,
        Option(help="Make missing masks, and tune options, on this task or group."),
    ] = None,
    nq_file: Annotated[str | None, Option(help="Your retriever's output, for ph3_nq.")] = None,
    text_file: Annotated[
        str | None, Option(help="Your own text, on which perplexity is measured too.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Go on without the bad rows of those two files.")
    ] = False,
    gen_kwargs: Annotated[
        str, Option("--gen-kwargs", "--gen_kwargs", help="As in lm_eval, such as max_gen_toks=64.")
    ] = "",
    known_from: Annotated[
        str | None, Option(help="Take the known facts from these results, for an exported model.")
    ] = None,
    chat: options.Chat = False,
    system: options.System = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    model_args: options.ModelArgs = "",
) -> None:
    """Run methods by tasks for one or more models, and print them side by side."""
    from ph3_eval.harness.comparing.plan import read_plan

    flags = {
        "models": models,
        "methods": options.names(methods),
        "tasks": options.names(tasks),
        "limit": limit,
        "mask_task": mask_task,
        "nq_file": nq_file,
        "text_file": text_file,
        "skip_bad_rows": skip_bad_rows,
        "gen_kwargs": gen_kwargs,
        "known_from": known_from,
        "apply_chat_template": chat,
        "system_instruction": system,
        "dtype": dtype,
        "device": device,
        "model_args": model_args,
    }
    plan = read_plan(config, flags)
    files.check_folder(out)

    from ph3_eval.distributed import is_main
    from ph3_eval.harness.comparing.compare import compare, planned
    from ph3_eval.reports.leaderboard import render

    paths = compare(planned(plan), out)
    if is_main():
        print(render(paths, "markdown"), end="")
