"""Teaching a model to answer as if it had not read the passage.

A small model knows few of the facts in real passages. But whatever it would say closed-book, right
or wrong, is its memory, so every question can teach it to keep to that.
"""

from collections.abc import Sequence
from functools import partial
from random import Random

from torch import Tensor

from ph3_eval.conflicts.answers.replies import answer_line
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.search.practice import TrainingFact
from ph3_eval.search.study import Study
from ph3_eval.training.divergence import divergence, plain_predictions
from ph3_eval.training.gradient import Loss

_ANSWER_TOKENS = 24


class Unread:
    def __init__(self, study: Study, facts: Sequence[TrainingFact], seed: int) -> None:
        self._study, self._rng = study, Random(seed)
        self._items: list[tuple[TrainingFact, Continued, list[str]]] = []
        outputs = study.instructed_answers([item.question for item in facts])
        for item, output in zip(facts, outputs, strict=True):
            if line := answer_line(output):
                said = output[: output.find(line) + len(line)]
                tokens, tail = study.continued(item.question, said, "")
                spare = max(tail - _ANSWER_TOKENS, 0)
                closed_book = Continued(tokens[: len(tokens) - spare], tail - spare)
                false = item.counterfactuals(10, seed)
                self._items.append(
                    (item, closed_book, [*false, *[item.fact.answer] * (len(false) // 3 + 1)])
                )
        self._plain = plain_predictions(study.model, [text for _, text, _ in self._items])

    def draw(self, tokens: int) -> list[tuple[Continued, Loss]]:
        """Prompts with a passage, each to be continued as its question alone is."""
        drawn: list[tuple[Continued, Loss]] = []
        while self._items and sum(len(text.tokens) for text, _ in drawn) < tokens:
            item, closed_book, offered = self._rng.choice(self._items)
            prompt = self._study.wrap(item.prompt(self._rng.choice(offered), self._rng))
            whole = (*self._study.encode(prompt), *closed_book.tokens[-closed_book.tail :])
            drawn.append((Continued(whole, closed_book.tail), partial(self._loss, closed_book)))
        return drawn

    def _loss(self, closed_book: Continued, logits: Tensor) -> Tensor:
        return (divergence(self._plain[closed_book], logits) * closed_book.tail / 2).log1p()
