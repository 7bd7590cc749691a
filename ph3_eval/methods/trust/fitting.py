"""Fitting the probe to the locate questions, each labelled by whether the model knows it."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.question_key import QuestionKey
from ph3_eval.conflicts.records import plain_question
from ph3_eval.errors import NothingKnownError
from ph3_eval.heads.layout import find_layout
from ph3_eval.methods.base import Search
from ph3_eval.methods.deciding import closed_book
from ph3_eval.methods.lora.material import real_questions
from ph3_eval.methods.trust.probe import SIGNS, Features, Probe, features
from ph3_eval.search.practice import TrainingFact, own_facts, private_questions

_NQ_TASK = "ph3_trust"  # whose few locate questions are joined by others of their kind
_FOLDS = 5
# All of a residual's channels together vary this much, where one sign varies by 1.
_RESIDUAL_SPREAD = 2.0
_INVERSE_PENALTY = 0.2


class _Question(NamedTuple):
    task: str
    prompt: str
    recalled: Callable[[str], object]
    """Whether an output is its right answer."""


def fit_probe(search: Search) -> tuple[Probe, dict[str, Any]]:
    study, layer = search.studies[0], len(find_layout(search.model).blocks) // 2
    items = _questions(search)
    prompts = [Prompt(item.prompt, item.prompt) for item in items]

    def look(asked: Any, model: Any) -> list[Features]:
        return features(layer, [prompt.text for prompt in asked], closed_book(asked, model), model)

    outputs = study.answers(prompts)  # marked as the task reads them, which `look`'s are not
    known = [bool(item.recalled(output)) for item, output in zip(items, outputs, strict=True)]
    if min(known.count(True), known.count(False)) < _FOLDS:
        raise NothingKnownError(
            f"The model knows {sum(known)} of the task's {len(known)} locate questions. Learning "
            f"what it knows takes at least {_FOLDS} known and {_FOLDS} unknown. Try another task."
        )
    tasks, rows = [item.task for item in items], np.stack(study.observed(prompts, look))
    weights, bias = fitted(rows, known, tasks, search.seed)
    probe = Probe(layer=layer, weights=[float(f"{w:.5g}") for w in weights], bias=round(bias, 4))
    return probe, {"locate_facts": len(known), "locate_known": sum(known)}


def _questions(search: Search) -> list[_Question]:
    """Each once."""
    found = [_of(s.task, item) for s in search.studies for item in own_facts(s.relation)]
    if any(study.task == _NQ_TASK for study in search.studies):
        found += (_of(_NQ_TASK, item) for item in real_questions())
        found += _practice()
    return list({plain_question(each.prompt): each for each in found}.values())


def _of(task: str, item: TrainingFact) -> _Question:
    return _Question(task, item.question, partial(item.key.recalled, item.fact))


def _practice() -> Iterator[_Question]:
    """A model answers fluently about things that it cannot know, which no public task asks."""
    prompts = PassagePrompts()
    for question, names in private_questions():
        fact = Fact(question, (names,))
        recalled = partial(QuestionKey(fact).recalled, fact) if names else lambda _: False
        yield _Question("practice", prompts.closed_book(question), recalled)


def fitted(
    rows: Features, known: list[bool], tasks: list[str], seed: int
) -> tuple[list[float], float]:
    """The weights and bias of the log-odds of being known, were that as likely as not beforehand.

    Within each task the known and the unknown weigh the same, so a task's style tells nothing.
    """
    cells, sizes = Counter(zip(tasks, known, strict=True)), Counter(tasks)
    shares = np.array([sizes[t] / (2 * cells[t, k]) for t, k in zip(tasks, known, strict=True)])
    rows, width = rows.astype(float), (rows.shape[1] - SIGNS) // 2
    mean, spread = rows.mean(0), rows.std(0)
    scale = np.divide(1, spread, np.zeros_like(spread), where=spread > 1e-6)
    scale[SIGNS:] *= _RESIDUAL_SPREAD / np.sqrt(2 * width)

    scaled, probe = (rows - mean) * scale, LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    folds, weighed = (
        StratifiedKFold(_FOLDS, shuffle=True, random_state=seed % 2**32),
        {"sample_weight": shares},
    )
    # Scores are too sure on the questions that they were fitted to, so others calibrate them.
    unseen = cross_val_predict(
        probe, scaled, known, cv=folds, method="decision_function", params=weighed
    )
    calibration = LogisticRegression().fit(unseen[:, None], known, **weighed)
    slope, probe = max(calibration.coef_[0, 0], 0), probe.fit(scaled, known, **weighed)
    weights = slope * probe.coef_[0] * scale
    bias = slope * probe.intercept_[0] + calibration.intercept_[0] - weights @ mean
    return weights.tolist(), float(bias)
