"""The signs that a model knows its closed-book answer, and a linear probe over them."""

from collections.abc import Sequence
from math import exp
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat, NonNegativeInt
from scipy.special import expit

from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.question_key import new_words, stems
from ph3_eval.conflicts.text import located_words
from ph3_eval.decoding.steering import Answerer
from ph3_eval.errors import PH3Error
from ph3_eval.heads.layout import Model, find_layout
from ph3_eval.methods.deciding import claim_span, log_probabilities

SIGNS = 6  # the features that come before the two residuals
_NAME_WORDS = 3
_NO_NAME = -5.0  # the log-probability of an answer that names nothing

Features = NDArray[np.float32]


class Probe(BaseModel):
    layer: NonNegativeInt
    """Whose input is read, at the end of the question and at the end of the answer's name."""
    weights: list[FiniteFloat]
    bias: FiniteFloat

    def check_fits(self, model: Model) -> None:
        size = SIGNS + 2 * model.config.get_text_config().hidden_size
        if self.layer >= len(find_layout(model).blocks) or len(self.weights) != size:
            raise PH3Error("The probe does not fit this model. Make one with `ph3-eval mask`.")


def beliefs(
    probe: Probe, prompts: Sequence[Prompt], recalled: Sequence[str], model: Answerer
) -> list[float]:
    questions = [str(prompt.without_context) for prompt in prompts]
    found = features(probe.layer, questions, recalled, model)
    return [float(expit(each @ probe.weights + probe.bias)) for each in found]


def name_spans(question: str, output: str) -> list[tuple[int, int]]:
    """The first words that an answer adds to its question: names and numbers, if it has any."""
    start, end = claim_span(output)
    said, spans = located_words(output[start:end])
    new = [(start + spans[i][0], start + spans[i][1]) for i in new_words(said, stems(question))]
    return ([span for span in new if not output[span[0]].islower()] or new)[:_NAME_WORDS]


def features(
    layer: int, questions: Sequence[str], outputs: Sequence[str], model: Answerer
) -> list[Features]:
    """For each closed-book prompt and its output, `SIGNS` numbers and then two residuals."""
    names = list(map(name_spans, questions, outputs))
    befores, rests, ends = [], [], []
    texts: list[str] = []
    for question, output, spans in zip(questions, outputs, names, strict=True):
        for start, end in [(0, claim_span(output)[1]), *spans]:
            start = len(output[:start].removesuffix(" "))  # a word's token holds its space
            befores.append(question + output[:start])
            rests.append(output[start:])
            ends.append(end - start)
        texts += question, question + output[: spans[-1][1] if spans else 0]
    scores = iter(log_probabilities(model, befores, rests, ends))
    states = model.residuals(texts, layer)

    found = []
    for output, spans, *pair in zip(outputs, names, states[::2], states[1::2], strict=True):
        whole, least = next(scores), min((x for _ in spans for x in next(scores)), default=_NO_NAME)
        first = output[spans[0][0]] if spans else "a"
        signs = [least, exp(least), fmean([*map(exp, whole)] or [0])]
        signs += [not spans, not first.islower(), first.isdigit()]
        found.append(np.concatenate([signs, *pair], dtype=np.float32))
    return found
