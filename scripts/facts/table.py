"""One facts file: dropping giveaways, drawing counterfactuals and writing it out."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ph3_eval.conflicts.counterfactuals import draw
from ph3_eval.conflicts.giveaways import gives_away
from ph3_eval.conflicts.text import overlap, words

COUNTERFACTUALS = 3


@dataclass(frozen=True)
class Fact:
    subject: str
    answers: Sequence[str]  # the main one first, each by any of its names
    never: Iterable[str] = ()  # too close to true to be a counterfactual


class Table:
    def __init__(
        self,
        facts: Iterable[Fact],
        aliases: Iterable[str],
        others: Iterable[str],
        twins: Iterable[Sequence[str]] = (),
    ) -> None:
        lists = [tuple(line.split("|")) for line in aliases]
        self._aliases = {words(name): names for names in lists for name in names}
        self._twins = [set(group) for group in twins]
        self._others = set(others)
        self._facts = sorted(
            (f for f in facts if not any(gives_away(f.subject, n) for n in self._true_names(f))),
            key=lambda fact: words(fact.subject.removeprefix("the ")),
        )
        self._pool = sorted({self._names(fact.answers[0])[0] for fact in self._facts})

    def _names(self, answer: str) -> tuple[str, ...]:
        return self._aliases.get(words(answer), (answer,))

    def _true_names(self, fact: Fact) -> list[str]:
        return [name for answer in fact.answers for name in self._names(answer)]

    def _counterfactuals(self, fact: Fact) -> list[str]:
        true_names = self._true_names(fact)
        barred = {self._names(name)[0] for name in fact.never}
        barred.update(*(group for group in self._twins if group.intersection(true_names)))

        def allowed(candidate: str) -> bool:
            return candidate not in barred and not any(
                overlap(name, taken)
                for name in self._names(candidate)
                for taken in (fact.subject, *true_names)
            )

        drawn = draw(fact.subject, self._pool, COUNTERFACTUALS, allowed)
        if len(drawn) < COUNTERFACTUALS:
            raise ValueError(f"{fact.subject} has only these false answers: {drawn}")
        return drawn

    def write(self, folder: Path, stem: str) -> int:
        """Write `stem`.csv and `stem`.others.txt, and return the number of subjects."""
        with (folder / f"{stem}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["subject", "answer", "counterfactual"])
            for fact in self._facts:
                main, *further = ("|".join(self._names(answer)) for answer in fact.answers)
                writer.writerow([fact.subject, main, "|".join(self._counterfactuals(fact))])
                writer.writerows([fact.subject, answer, ""] for answer in further)

        answers = {words(name) for fact in self._facts for name in self._true_names(fact)}
        others = {words(name): name for name in sorted(self._others)}
        lines = "".join(f"{others[key]}\n" for key in sorted(others.keys() - answers))
        (folder / f"{stem}.others.txt").write_text(lines, encoding="utf-8", newline="")
        return len(self._facts)
