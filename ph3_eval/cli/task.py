"""`ph3-eval task`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ph3_eval import files
from ph3_eval.cli import options


def task(
    facts: Annotated[
        Path,
        Argument(
            help="CSV, TSV, JSON or JSON Lines with the columns subject, answer (aliases "
            "separated by |) and, optionally, counterfactual."
        ),
    ],
    name: Annotated[str, Option(help="The task's name.")],
    context: Annotated[str, Option(help="Such as '{{subject}} is made by {{attribute}}.'")],
    question: Annotated[str, Option(help="Such as 'Q: Who makes {{subject}}? A:'")],
    out: Annotated[Path, Option(help="The folder for NAME.yaml.")],
    split: Annotated[
        bool, Option("--split", help="Keep half the facts out of test, for making masks.")
    ] = False,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Leave out bad rows, and say how many.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Turn a file of your own facts into an lm-eval task."""
    from ph3_eval.conflicts.facts_file import read_facts
    from ph3_eval.conflicts.task_file import check_name, task_yaml

    check_name(name)
    path = out / f"{name}.yaml"
    files.check_new(path, force=force)
    read = read_facts(facts, skip_bad_rows)
    files.write(path, task_yaml(read, name, context, question, split))
    print(f"Wrote {path}, with {len(read):,} facts. Run it with --tasks {path}.")
