"""A user's facts as one lm-eval task file, which needs no other file beside it."""

import re
from collections.abc import Sequence
from math import ceil

import yaml

from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import to_csv
from ph3_eval.conflicts.relation import SPLITS, Relation
from ph3_eval.errors import PH3Error
from ph3_eval.files import TASKS

_RESTATING_TOKENS = 16  # for the words with which a model leads up to its answer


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


def task_yaml(facts: Sequence[Fact], name: str, context: str, question: str, split: bool) -> str:
    relation = Relation(facts, context, question, split=split)
    if empty := [each for each in SPLITS if split and not relation.facts[each]]:
        raise PH3Error(
            f"With --split, the {empty[0]} split gets no fact. Add rows, or drop --split."
        )
    for fact in facts:
        relation.conflicts(fact)[0].prompt()  # a template may fail on some values only

    conflict = (TASKS / "_conflict_yaml").read_text(encoding="utf-8").partition("\n")[2]
    config = yaml.safe_load((TASKS / "_generation_yaml").read_bytes())
    longest = max(
        _most_tokens(f.subject) + max(map(_most_tokens, [*sum(f.answers, ()), *f.counterfactuals]))
        for f in facts
    )
    settings = config["generation_kwargs"]
    settings["max_gen_toks"] = max(settings["max_gen_toks"], _RESTATING_TOKENS + longest)
    own = {"context": context, "question": question, "split": split, "facts_csv": to_csv(facts)}
    head, body = (
        yaml.dump(part, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)
        for part in ({"task": name}, config | {"dataset_kwargs": own})
    )
    return head + conflict + body
