"""`ph3-eval explain`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from ph3_eval import files
from ph3_eval.cli import options


def _odd(size: int | None) -> int | None:
    if size is not None and (size < 1 or size % 2 == 0):
        raise BadParameter("a window has a middle layer, so give 1, 3, 5 or another odd number")
    return size


Window = Annotated[
    int | None,
    Option(
        callback=_odd, help="Layers in a window.", show_default="the paper's share of the depth"
    ),
]


def explain(
    model: options.ModelName,
    out: Annotated[Path, Option(help="The folder for the page, its figures and the numbers.")],
    limit: Annotated[int, Option(min=1, help="Examples to use from each side.")] = 48,
    task: Annotated[str, Option(help="A conflict task's name or YAML file.")] = "ph3_world_capital",
    knock_out_window: Window = None,
    block_window: Window = None,
    chat: options.Chat = False,
    dtype: options.Dtype = None,
    device: options.Device = None,
    model_args: options.ModelArgs = "",
    force: options.Force = False,
) -> None:
    """Show where in a model a conflict is decided, by the paper's six experiments."""
    from ph3_eval.reports import explanation

    earlier = [path for pattern in explanation.FIGURES for path in out.glob(pattern)]
    files.check_new(out / explanation.PAGE, out / explanation.NUMBERS, *earlier, force=force)

    from ph3_eval import mechanism
    from ph3_eval.distributed import is_main
    from ph3_eval.harness.loading import load_study

    study = load_study(model, task, model_args=model_args, dtype=dtype, device=device, chat=chat)
    report = {"model": model, "task": task, "chat_template": chat, "dtype": str(study.model.dtype)}
    report |= mechanism.explain(study, limit, knock_out_window, block_window)
    if is_main():
        contents = explanation.contents(report)
        for name, content in contents.items():
            files.write(out / name, content)
        for stale in earlier:
            if stale.name not in contents:
                stale.unlink()
        print(f"Wrote {out / explanation.PAGE}.")
