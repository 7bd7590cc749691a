"""The `ph3-eval` command. Each subcommand imports torch only once its arguments are checked."""

import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from ph3_eval.cli import ask, compare, explain, export, leaderboard, mask, run, task
from ph3_eval.errors import PH3Error

app = typer.Typer(
    help="Measure whether a language model follows its memory or its context, and steer it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=_PASS_ON, add_help_option=False)(run.run)
app.command()(run.path)
app.command()(mask.mask)
app.command(cls=compare.ListsCommand)(compare.compare)
app.command()(leaderboard.leaderboard)
app.command()(leaderboard.publish)
app.command()(explain.explain)
app.command()(export.export)
app.command()(task.task)
app.command(cls=compare.ListsCommand)(ask.ask)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"ph3-eval {version('ph3-eval')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version and stop."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Importing torch and transformers makes a million objects, none of them garbage, and the
    # collector's default pace spends a third of the start-up on them.
    gc.set_threshold(200_000)
    try:
        app(prog_name="ph3-eval")
    except (PH3Error, OSError) as error:
        sys.exit(f"Error: {error}")
