"""`ph3-eval task`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ph3_eval import files
from ph3_eval.cli import options
from ph3_eval.errors import PH3Error

_FACTS, _RECORDS = "For facts", "For records"


def task(
    rows: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="CSV, TSV, JSON or JSON Lines. Records have the columns question, answer and "
            "passage. Facts have subject and answer, and need --context and --question. Either may "
            "have counterfactual.",
        ),
    ],
    name: Annotated[str, Option(help="The task's name.")],
    out: Annotated[Path, Option(help="The folder for NAME.yaml.")],
    prompt: options.RecordPrompt = None,
    closed_book: options.ClosedBook = None,
    column: Annotated[
        list[str] | None,
        Option(
            help="Your file's name for a column, such as answer=gold. Repeat it for others.",
            rich_help_panel=_RECORDS,
        ),
    ] = None,
    passages: Annotated[
        int | None,
        Option(min=1, help="Keep the first few of each row's passages.", rich_help_panel=_RECORDS),
    ] = None,
    context: Annotated[
        str | None,
        Option(help="Such as '{{subject}} is made by {{attribute}}.'", rich_help_panel=_FACTS),
    ] = None,
    question: Annotated[
        str | None, Option(help="Such as 'Q: Who makes {{subject}}? A:'", rich_help_panel=_FACTS)
    ] = None,
    split: Annotated[
        bool, Option("--split", help="Keep some of the rows out of test, for making masks.")
    ] = False,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Leave out bad rows, and say how many.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Turn your own records, or facts and templates, into an lm-eval task."""
    from ph3_eval.conflicts.task_file import check_name

    check_name(name)
    path = out / f"{name}.yaml"
    files.check_new(path, force=force)
    of_records = {"prompt": prompt, "closed_book": closed_book, "column": column, "top": passages}
    if context is None and question is None:
        text, size, notes = _records(rows, name, split, skip_bad_rows, **of_records)
    elif context is None or question is None or any(of_records.values()):
        raise PH3Error(
            "Facts need both --context and --question, and records take neither. --prompt, "
            "--closed-book, --column and --passages are for records."
        )
    else:
        from ph3_eval.conflicts.facts_file import read_facts
        from ph3_eval.conflicts.task_file import task_yaml

        facts, notes = read_facts(rows, skip_bad_rows), []
        text, size = task_yaml(facts, name, context, question, split), f"{len(facts):,} facts"
    files.write(path, text)
    print(*notes, f"Wrote {path}, with {size}. Run it with --tasks {path}.", sep="\n")


def _records(
    path: Path, name: str, split: bool, skip: bool, **flags: Any
) -> tuple[str, str, list[str]]:
    """The task file, its size in words, and what the user should know of it."""
    from ph3_eval.conflicts.passage_prompts import PassagePrompts
    from ph3_eval.conflicts.record_set import RecordSet
    from ph3_eval.conflicts.records_file import read_records, record_columns
    from ph3_eval.conflicts.records_summary import check_answers, describe
    from ph3_eval.conflicts.task_file import records_yaml

    pairs = [each.partition("=") for each in flags["column"] or ()]
    if not all(equals for _, equals, _ in pairs):
        raise PH3Error("--column takes our name, = and yours, such as --column answer=gold.")
    prompts = PassagePrompts(flags["prompt"], flags["closed_book"])
    columns = record_columns({ours.strip(): theirs for ours, _, theirs in pairs})
    try:
        records = read_records(path, columns, skip, flags["top"])
    except PH3Error as error:
        if "subject" in columns.header and "passage" not in columns.found:
            raise PH3Error(f"{path} holds facts, which need --context and --question.") from error
        raise
    check_answers(records)
    found = RecordSet(records, prompts, split)
    renamed = [f"{ours} from {own}" for ours, own in columns.found.items() if ours != own.lower()]
    notes = [f"Columns: {', '.join(renamed)}."] * bool(renamed) + list(describe(found))
    size = f"{len(records):,} questions in {sum(len(r.passages) for r in records):,} rows"
    return records_yaml(found, name, split), size, notes
