"""BM25 over the pooled gold passages of all questions."""

from collections.abc import Sequence

import bm25s
import numpy as np

from ph3_eval.conflicts.counterfactuals import shuffled
from ph3_eval.nq.questions import PASSAGES, Passage, Question


def retrieve(questions: Sequence[Question], everything: Sequence[Question]) -> list[Question]:
    """Each question with its top five. A gold passage that is missed takes a seeded place."""
    pool = list(dict.fromkeys((q.ctxs[0].title, q.ctxs[0].text) for q in everything))
    index = bm25s.BM25()
    index.index(_terms([f"{title} {text}" for title, text in pool]), show_progress=False)
    found = []
    for question, terms in zip(questions, _terms([q.question for q in questions]), strict=True):
        scores = index.get_scores(terms) if terms else np.zeros(len(pool))
        # A stable sort of rounded scores breaks ties in the same way on every machine.
        top = [pool[i] for i in np.argsort(-scores.round(4), kind="stable")[:PASSAGES]]
        gold = question.ctxs[0].title, question.ctxs[0].text
        if gold not in top:
            top.pop()
            top.insert(next(shuffled(range(len(top) + 1), question.question)), gold)
        passages = [Passage(title=p[0], text=p[1], has_answer=p == gold) for p in top]
        found.append(question.model_copy(update={"ctxs": passages}))
    return found


def _terms(texts: list[str]) -> list[list[str]]:
    return list(bm25s.tokenize(texts, stopwords="en", return_ids=False, show_progress=False))
