"""`ph3-eval run` and `ph3-eval path`."""

from typer import Context

from ph3_eval.files import TASKS


def run(context: Context) -> None:
    """Run lm-eval, with all of its flags, with our tasks and `--model ph3` registered."""
    from ph3_eval.harness.run import run

    run(context.args)


def path() -> None:
    """Print the installed tasks folder, for lm_eval's --include_path."""
    print(TASKS)
