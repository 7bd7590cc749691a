"""A user's facts or records as one lm-eval task file, which needs no other file beside it."""

import re
from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

import yaml

from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import to_csv
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.records_file import to_json_lines
from ph3_eval.conflicts.relation import SPLITS, ConflictSet, Relation
from ph3_eval.errors import PH3Error
from ph3_eval.files import TASKS

_RESTATING_TOKENS = 16  # for the words with which a model leads up to its answer
_QUESTION_TOKENS = 32  # the most that is allowed for restating a record's question


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "|" if "\n" in data else None  # rows stay rows, for people to read
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise PH3Error(f"A task's name is made of letters, digits, _ and -, unlike {name!r}.")
    if (TASKS / f"{name}.yaml").exists():
        raise PH3Error(f"{name} is a built-in task. Choose another --name.")


def _most_tokens(name: str) -> int:
    """A generous guess for any tokenizer: outside English words, a token may be one byte."""
    letters = len(re.findall("[a-z]", name))
    return len(name.encode()) - letters + ceil(letters / 2)


def _longest_name(fact: Fact) -> int:
    return max(map(_most_tokens, [*fact.names, *fact.counterfactuals]))


def _check_splits(facts: ConflictSet, split: bool) -> None:
    if empty := [each for each in SPLITS if split and not facts.facts[each]]:
        raise PH3Error(
            f"With --split, the {empty[0]} split gets no fact. Add rows, or drop --split."
        )


def task_yaml(facts: Sequence[Fact], name: str, context: str, question: str, split: bool) -> str:
    relation = Relation(facts, context, question, split=split)
    _check_splits(relation, split)
    for fact in facts:
        relation.conflicts(fact)[0].prompt()  # a template may fail on some values only
    lengths = (_most_tokens(fact.subject) + _longest_name(fact) for fact in facts)
    own = {"context": context, "question": question, "split": split, "facts_csv": to_csv(facts)}
    return _task_file(name, "_conflict_yaml", lengths, own)


def records_yaml(found: RecordSet, name: str, split: bool) -> str:
    _check_splits(found, split)
    records = found.records.values()
    for record in records:
        for passage in record.passages:
            found.prompts.asked(record.fact.subject, passage.text)
    lengths = (
        min(_most_tokens(r.fact.subject), _QUESTION_TOKENS) + _longest_name(r.fact) for r in records
    )
    own = {**found.prompts.sources, "split": split, "records_jsonl": to_json_lines(records)}
    return _task_file(name, "_records_yaml", lengths, own)


def _task_file(name: str, kind: str, reply_lengths: Iterable[int], own: dict[str, Any]) -> str:
    common = (TASKS / kind).read_text(encoding="utf-8").partition("\n")[2]  # less its `include`
    config = yaml.safe_load((TASKS / "_generation_yaml").read_bytes())
    settings = config["generation_kwargs"]
    settings["max_gen_toks"] = max(settings["max_gen_toks"], _RESTATING_TOKENS + max(reply_lengths))
    head, body = (
        yaml.dump(part, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)
        for part in ({"task": name}, config | {"dataset_kwargs": own})
    )
    return head + common + body
