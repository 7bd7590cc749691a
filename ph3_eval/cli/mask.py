"""`ph3-eval mask`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ph3_eval import files
from ph3_eval.cli import options
from ph3_eval.conflicts.facts import Source
from ph3_eval.heads.names import Method
from ph3_eval.search.settings import Search


def mask(
    model: options.ModelName,
    target: Annotated[Source, Option(help="The source to steer the model towards.")],
    method: Annotated[
        Method, Option(help="ph3 and gradient prune heads; gates and juice scale them.")
    ] = Search.method,
    k: Annotated[
        float | None, Option(help="Prune this percentage of heads, instead of the best on dev.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Write this file, instead of storing the mask under its name.")
    ] = None,
    task: Annotated[
        str,
        Option(
            help="A conflict task's name or YAML file; for gates and juice, also a group.",
            show_default="ph3_world_capital; for gates and juice, ph3_conflicts",
        ),
    ] = "",
    pairs: Annotated[int, Option(min=1, help="Prompts to score the heads on.")] = Search.pairs,
    dev_prompts: Annotated[
        int, Option(min=1, help="Prompts to choose a mask on.")
    ] = Search.dev_prompts,
    seed: Annotated[int, Option(help="Seeds whatever is drawn.")] = Search.seed,
    steps: Annotated[int, Option(min=1, help="Steps to train gates for.")] = Search.steps,
    max_kl: Annotated[
        float, Option(help="How far gates may move the model on ordinary text, in nats a token.")
    ] = Search.max_kl,
    chat: options.Chat = False,
    dtype: options.Dtype = None,
    device: options.Device = None,
    model_args: options.ModelArgs = "",
    force: options.Force = False,
) -> None:
    """Make a head mask for a model, with a figure of its scores and dev curve."""
    search = Search(target, method, k, task, pairs, dev_prompts, seed, steps, max_kl)
    if out:
        files.check_new(out, _figure_path(out), force=force)

    from ph3_eval.distributed import is_main
    from ph3_eval.harness.loading import ModelSpec, load_search_tasks
    from ph3_eval.harness.masks import make_and_store
    from ph3_eval.reports.figures import mask_figure, png
    from ph3_eval.reports.mask_summary import summarise

    tasks = load_search_tasks(search)
    lm = ModelSpec(model, model_args, dtype, device, chat).load()
    made, path = make_and_store(lm, tasks, search, chat, out, force)
    if is_main():
        files.write(_figure_path(path), png(mask_figure(made, f"{model}: {search.name}")))
        print(summarise(made))
        print(f"Wrote {path} and {_figure_path(path).name}. Use it as mask={out or search.name}.")


def _figure_path(mask_file: Path) -> Path:
    return mask_file.with_name(mask_file.name.removesuffix(".json") + ".png")
