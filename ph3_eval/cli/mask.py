"""`ph3-eval mask`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ph3_eval import files
from ph3_eval.cli import options
from ph3_eval.cli.flags import with_flags
from ph3_eval.conflicts.facts import Source
from ph3_eval.methods.base import DEV_PROMPTS
from ph3_eval.methods.choice import split_settings
from ph3_eval.methods.registry import DEFAULT_MASK_METHOD, mask_makers
from ph3_eval.methods.request import MaskRequest

_MAKERS = mask_makers()


@with_flags({name: method.Training for name, method in _MAKERS.items()})
def mask(
    model: options.ModelName,
    target: Annotated[
        Source | None,
        Option(help="The source to steer towards, unless the method chooses for itself."),
    ] = None,
    method: Annotated[
        str, Option(help=f"One of {', '.join(_MAKERS)}, or module:Class for one of your own.")
    ] = DEFAULT_MASK_METHOD,
    out: Annotated[
        Path | None, Option(help="Write this file, instead of storing the mask under its name.")
    ] = None,
    task: Annotated[
        str | None,
        Option(
            help="A task of facts or records, or a group, by name or YAML file.",
            show_default="; ".join(f"{name}: {each.task}" for name, each in _MAKERS.items()),
        ),
    ] = None,
    dev_prompts: Annotated[int, Option(min=1, help="Prompts to choose a mask on.")] = DEV_PROMPTS,
    seed: Annotated[int, Option(help="Seeds whatever is drawn.")] = 0,
    chat: options.Chat = False,
    system: options.System = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    model_args: options.ModelArgs = "",
    force: options.Force = False,
    **training: Any,
) -> None:
    """Make a mask for a model, with a figure of its scores and dev curve."""
    given = {name: value for name, value in training.items() if value is not None}
    request = MaskRequest.parse(method, target, given, task, dev_prompts, seed)
    if out:
        files.check_new(out, _figure_path(out), force=force)

    from ph3_eval.distributed import is_main
    from ph3_eval.harness.backend.models import ModelSpec
    from ph3_eval.harness.masks import SearchTasks, make_and_store
    from ph3_eval.reports.figures import plot_mask, png
    from ph3_eval.reports.mask_summary import summarise

    tasks = SearchTasks.load(request.task)
    spec = ModelSpec(model, model_args, dtype, device, chat, system)
    made, path = make_and_store(spec.load(), request, tasks, spec, out, force)
    if is_main():
        files.write(_figure_path(path), png(plot_mask(made, f"{model}: {request.name}")))
        print(summarise(made))
        is_known = request.method.name in _MAKERS or (made.data is None and out)
        usage = (
            f"mask={out or request.name}"
            if is_known
            else "method=" + "-".join(filter(None, (split_settings(method)[0], target)))
        )
        print(f"Wrote {path} and {_figure_path(path).name}. Use it as {usage}.")


def _figure_path(mask_file: Path) -> Path:
    return mask_file.with_name(mask_file.name.removesuffix(".json") + ".png")
