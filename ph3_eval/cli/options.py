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
    str | None,
    Option(
        help="By default the checkpoint's own on a GPU. On a CPU, its own bfloat16 if that runs "
        "natively, and otherwise float32."
    ),
]
Device = Annotated[
    str | None,
    Option(help="By default cuda, if it is there, or else cpu. For Apple's GPU, give mps."),
]
Chat = Annotated[
    bool,
    Option(
        "--apply-chat-template",
        "--apply_chat_template",
        help="Put every prompt in the model's chat template.",
    ),
]
Force = Annotated[bool, Option("--force", help="Replace files that are already there.")]
