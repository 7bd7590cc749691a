"""CounterFact (Meng et al. 2022), as prepared by Ortu et al. (2024): one fact for each subject."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import yaml
from pydantic import BaseModel

from ph3_eval.conflicts.answers.matching import Name, subject_name
from ph3_eval.conflicts.completions import Completion
from ph3_eval.conflicts.counterfactuals import shuffled
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import DRAWN
from ph3_eval.conflicts.giveaways import gives_away
from ph3_eval.conflicts.text import holds, overlap, words
from ph3_eval.files import TASKS

_STEM = 4  # letters, as in Italy and Italian


class Row(BaseModel):
    base_prompt: str
    subject: str
    target_true: str
    target_new: str


class _Claim(NamedTuple):
    subject: str
    opening: str
    true: str
    false: str


class _Corrections(BaseModel):
    hints: dict[str, list[str]]
    aliases: list[list[str]]
    close: list[list[str]]
    trained_on: list[str]

    def is_given_away(self, claim: _Claim) -> bool:
        """The rest of the opening counts too, since some rows mark only part of their subject."""
        said, answer = words(claim.opening.replace("{{subject}}", claim.subject)), claim.true
        stem = words(answer)[0][:_STEM]
        return (
            gives_away(claim.subject, answer)
            or any(word[:_STEM] == stem for word in words(claim.subject))
            or any(holds(said, words(name)) for name in (answer, *self.hints.get(answer, ())))
        )


def _beside(name: str, groups: Iterable[Sequence[str]]) -> list[str]:
    """A name, and then the others in each group that holds it."""
    return list(dict.fromkeys([name, *(n for group in groups if name in group for n in group)]))


def _claims(rows: Iterable[Row]) -> Iterator[_Claim]:
    """The rows in whose prompt the subject can be found."""
    for row in rows:
        prompt, subject = (" ".join(text.split()) for text in (row.base_prompt, row.subject))
        subject = subject if subject in prompt else subject.removesuffix(".")
        if subject != prompt and prompt.count(subject) == 1:
            opening = prompt.replace(subject, "{{subject}}")
            yield _Claim(subject, opening, row.target_true.strip(), row.target_new.strip())


def completions(rows: Iterable[Row], reference: Iterable[Fact]) -> list[Completion]:
    """Each subject in one of its wordings, with the false answers that the file gives it.

    `reference` adds true answers that the file lacks, such as Canada's second official language.
    """
    lists = yaml.safe_load((TASKS / "facts" / "counterfact.yaml").read_bytes())
    corrections = _Corrections.model_validate(lists)
    also_true: dict[Name, list[Fact]] = defaultdict(list)
    for fact in reference:
        also_true[subject_name(fact.subject)].append(fact)

    kinds: dict[str, set[str]] = defaultdict(set)
    by_subject: dict[Name, list[_Claim]] = defaultdict(list)
    for claim in dict.fromkeys(_claims(rows)):
        kinds[claim.opening] |= {claim.true, claim.false}
        if claim.subject not in corrections.trained_on and not corrections.is_given_away(claim):
            by_subject[subject_name(claim.subject)].append(claim)
    found = (_completion(own, kinds, also_true[s], corrections) for s, own in by_subject.items())
    return [each for each in found if each.fact.counterfactuals]


def _completion(
    claims: list[_Claim], kinds: dict[str, set[str]], reference: list[Fact], lists: _Corrections
) -> Completion:
    subject, opening, true, _ = next(shuffled(claims, claims[0].subject))
    listed = [answer for fact in reference if true in fact.names for answer in fact.answers]
    main = tuple(_beside(true, [*lists.aliases, *listed]))
    answers = (main, *(answer for answer in listed if true not in answer))
    taken = [subject, *_beside(true, lists.close), *(claim.true for claim in claims)]
    taken += (name for answer in answers for name in answer)

    def false_ones(candidates: Iterable[str]) -> tuple[str, ...]:
        return tuple(n for n in dict.fromkeys(candidates) if not any(overlap(n, t) for t in taken))

    own = false_ones(claim.false for claim in claims if claim.true == true)[:DRAWN]
    return Completion(Fact(subject, answers, own), opening, false_ones(sorted(kinds[opening])))
