"""`ph3-eval ask`."""

import shutil
from typing import Annotated, Any

from typer import Option

from ph3_eval.cli import options
from ph3_eval.methods.choice import parse_methods


def ask(
    model: options.ModelName,
    question: Annotated[str, Option(help="Such as 'What is the capital of France?'")],
    context: Annotated[str | None, Option(help="A passage to put before the question.")] = None,
    methods: Annotated[
        list[str] | None,
        Option(help="As in compare.", show_default="base, and the model's stored masks"),
    ] = None,
    prompt: options.RecordPrompt = None,
    closed_book: options.ClosedBook = None,
    max_tokens: Annotated[int | None, Option(min=1, help="The most tokens in a reply.")] = None,
    chat: options.Chat = False,
    system: options.System = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    model_args: options.ModelArgs = "",
) -> None:
    """Answer one question, closed-book and with a context, under each method."""
    from tabulate import tabulate

    from ph3_eval.conflicts.passage_prompts import PassagePrompts

    wording, names = PassagePrompts(prompt, closed_book), options.names(methods)
    parse_methods(names)

    from ph3_eval.harness.ask import ask
    from ph3_eval.harness.backend.models import ModelSpec

    spec = ModelSpec(model, model_args, dtype, device, chat, system)
    answers = ask(spec, question, context, names, wording, max_tokens)
    header = ["Method", "Towards", "Closed-book", *["With the context"] * bool(context)]
    rows = [
        [_one_line(cell) for cell in (a.method, _towards(a), a.closed_book, a.with_context)]
        for a in answers
    ]
    rows = [row[: len(header)] for row in rows]
    room = shutil.get_terminal_size((120, 0)).columns - 22 - min(max(len(r[0]) for r in rows), 24)
    widths = [24, None, *[max(room // (len(header) - 2), 20)] * (len(header) - 2)]
    print(tabulate(rows, header, disable_numparse=True, maxcolwidths=widths))


def _towards(answer: Any) -> str:
    return f"{answer.source}, {answer.confidence:.0%}" if answer.source else str(answer.towards)


def _one_line(text: str | None) -> str:
    """A model's text, with nothing in it that a terminal would act on."""
    return " ".join("".join(c if c.isprintable() else " " for c in text or "").split())
