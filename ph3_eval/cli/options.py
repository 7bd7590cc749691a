"""Options that several subcommands take."""

from typing import Annotated

from typer import Argument, Option

ModelName = Annotated[
    str,
    Argument(metavar="MODEL", help="A Hugging Face name or a model folder.", show_default=False),
]
ModelArgs = Annotated[
    str,
    Option("--model-args", "--model_args", help="More backend arguments, such as peft=ADAPTER."),
]
Dtype = Annotated[
    str | None, Option(help="By default float32 on a CPU, and the checkpoint's own on a GPU.")
]
Device = Annotated[str | None, Option(help="By default the GPU, if there is one.")]
Chat = Annotated[
    bool,
    Option(
        "--apply-chat-template",
        "--apply_chat_template",
        help="Put every prompt in the model's chat template.",
    ),
]
Force = Annotated[bool, Option("--force", help="Replace files that are already there.")]
