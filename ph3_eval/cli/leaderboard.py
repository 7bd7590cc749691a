"""`ph3-eval leaderboard` and `ph3-eval publish`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ph3_eval import files
from ph3_eval.cli import options
from ph3_eval.errors import PH3Error

Results = Annotated[Path, Argument(metavar="DIR", help="Holds lm-eval results, at any depth.")]


def leaderboard(
    folder: Results,
    format: Annotated[
        files.ReportFormat | None,
        Option(help="By default what --out ends in, or markdown without --out."),
    ] = None,
    out: Annotated[Path | None, Option(help="Write this file instead of printing.")] = None,
    figure: Annotated[
        str | None,
        Option(help="For pdf, svg and png: words from the title of the figure to draw."),
    ] = None,
    examples: Annotated[
        bool, Option(help="Whether the HTML page holds passages and the model's outputs.")
    ] = True,
    force: options.Force = False,
) -> None:
    """Make tables or a figure, with intervals and differences from Base, from lm-eval results."""
    from ph3_eval.reports.leaderboard import FIGURE_FORMATS, format_of, render, render_figure

    if out:
        files.check_new(out, force=force)
    chosen, paths = format or format_of(out), files.find_results(folder)
    if chosen in FIGURE_FORMATS and out:
        files.write(out, render_figure(paths, chosen, figure))
    elif chosen in FIGURE_FORMATS or figure:
        raise PH3Error("A figure needs a file. Give --out a name that ends in .pdf, .svg or .png.")
    elif out:
        files.write(out, render(paths, chosen, examples))
    else:
        print(render(paths, chosen, examples), end="")
    if out:
        print(f"Wrote {out}.")


def publish(
    folder: Results,
    out: Annotated[Path, Option(help="The folder for the copies. It may hold earlier ones.")],
) -> None:
    """Copy results for sharing: every score, with no samples, questions or paths."""
    from ph3_eval.reports.publishing import publish

    files.check_folder(out)
    print(f"Wrote {publish(folder, out)} results to {out}.")
