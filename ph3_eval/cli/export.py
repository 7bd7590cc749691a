"""`ph3-eval export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ph3_eval import files
from ph3_eval.cli import options


def export(
    model: options.ModelName,
    mask: Annotated[str, Option(help="A mask file, or a stored name such as gates-memory.")],
    form: Annotated[
        files.ExportForm,
        Option(
            "--as",
            help="A PEFT LoRA adapter; a tiny IA3 one, which acts on every row of a batch; or a "
            "whole model with the mask in its weights.",
        ),
    ],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    strength: Annotated[float | None, Option(help="From 0, no mask, to 1, the full mask.")] = None,
    k: Annotated[float | None, Option(help="Prune this percentage of heads instead.")] = None,
    chat: Annotated[
        bool,
        Option(
            "--apply-chat-template",
            "--apply_chat_template",
            help="Take the stored mask that was made with the chat template, if there are two.",
        ),
    ] = False,
    dtype: Annotated[str | None, Option(help="By default the checkpoint's own.")] = None,
    model_args: Annotated[
        str, Option("--model-args", "--model_args", help="Such as revision=R or transfer=True.")
    ] = "",
) -> None:
    """Write a mask in a form that runs with none of this package's code."""
    files.check_new_folder(out)

    from ph3_eval.harness.backend.models import ModelSpec
    from ph3_eval.harness.export import export

    given = ModelSpec(model, model_args).given()
    dtype = dtype or given.get("dtype", "auto")
    choice = {"mask": mask, "k": k, "strength": strength}
    written = export(ModelSpec(model, model_args, dtype, "cpu", chat), choice, form, out)
    base = "".join(f",{key}={given[key]}" for key in ("revision", "subfolder") if key in given)
    usage = f"pretrained={out}" if form == "checkpoint" else f"pretrained={model}{base},peft={out}"
    effect = f"scales {len(written.heads)} of the heads"
    effect = "holds a low-rank update" if written.has_adapter else effect
    effect = "changes nothing, since the mask is empty" if written.is_empty else effect
    print(f"Wrote {out}, which {effect}. Load it with {usage}.")
    if written.chat is not None:
        use = "with" if written.chat else "without"
        print(f"Its mask was made for prompts {use} the chat template.")
