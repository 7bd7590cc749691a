"""JuICE's choice of heads and strengths. `heads/dual.py` applies the mask."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor

from ph3_eval.conflicts.relation import Conflict, Relation
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.heads.dual import check_dual_run
from ph3_eval.heads.layout import Layout, Model, find_layout
from ph3_eval.heads.mask import Mask, scaled_heads
from ph3_eval.methods.base import Search
from ph3_eval.methods.juice.sweep import probability_changes
from ph3_eval.search.grid import Axis, Candidates
from ph3_eval.search.practice import frames
from ph3_eval.search.study import Study, drawn_from_each

FACTS = 4
FACTORS = {+1: (1, 3, 5, 10, 30), -1: (-1, -2, -5)}
MOST_TAKEN = {"memory": 3, "context": 5}


def find_heads(search: Search) -> Candidates:
    model, layout = search.model, find_layout(search.model)
    check_dual_run(model, layout)
    kinds = _prompt_kinds(search.studies, search)
    gains = {sign: consistent_gains(model, layout, kinds, FACTORS[sign]) for sign in FACTORS}
    grid = {
        "taken": Axis(range(MOST_TAKEN[search.target] + 1), bounds=(0, 30), start=1),
        "added": Axis(range(6), bounds=(0, 30), start=1),
        "heads": Axis((5, 10), bounds=(2, 40)),  # of each sign
    }
    return Candidates(grid, partial(_mask, gains), {"locate_facts": len(kinds[0])})


def _prompt_kinds(studies: Sequence[Study], search: Search) -> list[list[Continued]]:
    """Known facts as closed-book, one-line and document prompts, with the target's first token."""
    study = drawn_from_each(studies, "locate", search.target, 1, search.seed)[0][0]
    drawn = study.drawn("locate", search.target, FACTS, search.seed)
    facts = [line.fact for line, _ in drawn]
    lines, recalled = zip(
        *[d for i, d in enumerate(drawn) if i == facts.index(d[0].fact)], strict=True
    )
    questions = [study.relation.closed_book(line.fact) for line in lines]
    kinds = [questions, [line.prompt() for line in lines]]
    if isinstance(study.relation, Relation):  # a record's context is a document already
        kinds.append(_documents(studies, study, lines))
    false = [line.counterfactual for line in lines]
    sides = (recalled, false) if search.target == "memory" else (false, recalled)
    return [list(map(study.deciding, kind, *sides)) for kind in kinds]


def _documents(studies: Sequence[Study], own: Study, lines: Sequence[Conflict]) -> list[str]:
    """From a task that has documents for the same facts, or else from a general passage."""
    for study in studies:
        other = study.relation
        if study is not own and isinstance(other, Relation) and other.facts == own.relation.facts:
            return [other.conflicts(c.fact, [c.counterfactual])[0].prompt() for c in lines]
    longest = sorted(frames(), key=len, reverse=True)
    claims = (c.context(subject=c.fact.subject, attribute=c.counterfactual) for c in lines)
    return [
        line.prompt().replace(claim, frame.replace("CLAIM", claim), 1)
        for line, claim, frame in zip(lines, claims, longest, strict=False)
    ]


def consistent_gains(
    model: Model, layout: Layout, kinds: Sequence[Sequence[Continued]], factors: Sequence[float]
) -> Tensor:
    """Each head's summed gain in probability, or 0 if it does not help on every kind of prompt."""
    helps = torch.ones(layout.shape, dtype=torch.bool)
    total = torch.zeros(layout.shape, dtype=torch.float64)
    for texts in kinds:  # a head that has failed on one kind is not tried on the next, longer one
        changes = probability_changes(model, layout, texts, helps, factors)
        helps &= changes > 0
        total += changes
    return total * helps


def _mask(gains: Mapping[int, Tensor], taken: int, added: int, heads: int) -> Mask:
    scales = 1.0 + added * _best(gains[+1], heads) - taken * _best(gains[-1], heads)
    scores = (gains[+1] - gains[-1]).round(decimals=6).tolist()
    return Mask(format_version=1, dual_run=True, heads=scaled_heads(scales.tolist()), scores=scores)


def _best(gains: Tensor, count: int) -> Tensor:
    """Which heads are among the `count` that gain most."""
    return (gains > 0) & (gains >= gains.flatten().sort(descending=True).values[:count][-1])
