"""Options that several subcommands take."""

import re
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
System = Annotated[
    str | None,
    Option(
        "--system-instruction",
        "--system_instruction",
        help="A system prompt. The closed-book test of what the model knows goes without it.",
    ),
]


def _with_line_breaks(template: str | None) -> str | None:
    """A shell passes \\n on as two characters. Inside Jinja's braces it is Jinja's to read."""
    return template and re.sub(r"(\{[{%].*?[%}]\})|\\n", lambda m: m[1] or "\n", template)


RecordPrompt = Annotated[
    str | None,
    Option(
        "--prompt",
        callback=_with_line_breaks,
        help="A template with {{passage}} and {{question}}.",
        show_default=r"{{passage}}\n\nQ: {{question}}? A:",
    ),
]
ClosedBook = Annotated[
    str | None,
    Option(
        "--closed-book",
        callback=_with_line_breaks,
        help="A template with {{question}} alone.",
        show_default="--prompt from the question's line on, less the passage",
    ),
]


def names(given: list[str] | None) -> list[str]:
    """Those of a list flag, which may be repeated or hold several with commas between."""
    return [name.strip() for each in given or () for name in each.split(",") if name.strip()]
