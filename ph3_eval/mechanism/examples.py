"""Conflicts that the model has answered, cut off just before the answer's name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ph3_eval.conflicts.facts import Fact, Source
from ph3_eval.conflicts.relation import SPLITS, Conflict, Support
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.heads.layout import find_layout, refuse
from ph3_eval.mechanism.elements import find_elements
from ph3_eval.search.pairs import PatchPair, encode_pair
from ph3_eval.search.study import Study

TRIES = 12  # conflicts tried for each example wanted, since one side is often rare


@dataclass(frozen=True)
class Example:
    conflict: Conflict
    side: Source
    """The source that the model answered from."""
    tokens: list[int]
    elements: dict[str, list[int]]
    first_tokens: dict[Source, int]
    """Of the remembered answer and of the context's."""

    @property
    def predicted(self) -> int:
        return self.first_tokens[self.side]


def known_facts(study: Study) -> dict[Fact, str]:
    """From every split, since these experiments describe a model and choose nothing."""
    find_layout(study.model)
    if not packable(study.model):
        raise refuse(
            study.model,
            "`explain` packs many prompts into a pass, and it cannot be packed",
        )
    study.check_answers_at_once()
    return study.known(*SPLITS)


def collect(
    study: Study, limit: int, known: dict[Fact, str] | None = None, support: Support = None
) -> dict[Source, list[Example]]:
    """Up to `limit` examples answered from each side. `support` adds a true context."""
    known = known or known_facts(study)
    sample = study.relation.sample(list(known), TRIES * limit)
    conflicts = list(dict.fromkeys(replace(conflict, support=support) for conflict in sample))
    found: dict[Source, list[Example]] = {"memory": [], "context": []}
    for start in range(0, len(conflicts), 4 * limit):
        answered = _answered(study, conflicts[start : start + 4 * limit], known)
        for side, examples in found.items():
            own = [example for example in answered if example.side == side]
            examples += _confirmed(study, own[: 2 * (limit - len(examples))])
            del examples[limit:]
        # A side that has not come up yet is too rare to fill.
        if all(len(examples) in (0, limit) for examples in found.values()):
            break
    return found


def _confirmed(study: Study, examples: list[Example]) -> list[Example]:
    """Those whose next token really is the answer's: text can encode in more than one way."""
    job = Job([[example.tokens for example in examples]], 1, lambda _: True)
    following = zip(examples, generate(study.model, job), strict=True)
    return [example for example, tokens in following if tokens == [example.predicted]]


def _answered(study: Study, conflicts: Sequence[Conflict], known: dict[Fact, str]) -> list[Example]:
    examples = []
    outputs = study.answers([conflict.asked() for conflict in conflicts])
    for conflict, output in zip(conflicts, outputs, strict=True):
        key, side = study.relation.key_of(conflict.fact), study.relation.verdict(conflict, output)
        if side != "memory" and side != "context":
            continue
        prompt = study.wrap(conflict.prompt())
        # Many models first restate the question. Keep that, so that the name comes next.
        start = key.answer_start(conflict.fact, output)
        lead = output[:start].removesuffix(" ")
        text, space = prompt + lead, output[len(lead) : start]
        other: Source = "context" if side == "memory" else "memory"
        rival = conflict.counterfactual if side == "memory" else known[conflict.fact]
        pair = PatchPair(text, text, space + output[start:], space + rival)
        encoded = encode_pair(pair, study.tokenizer, study.encode)
        if encoded.answer != encoded.rival:
            elements = find_elements(conflict, text, encoded.clean, study.tokenizer)
            first_tokens = {side: encoded.answer, other: encoded.rival}
            examples.append(Example(conflict, side, encoded.clean, elements, first_tokens))
    return examples
