"""Run as `python -m tests.on_devices MODEL TASK`: every job, on pretend devices and on the CPU."""

import copy
import sys
from unittest.mock import patch

from accelerate import dispatch_model
from lm_eval.api.instance import Instance
from transformers import AutoModelForCausalLM, AutoTokenizer

from ph3_eval import mechanism
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import study
from ph3_eval.harness.tasks.index import load_conflict_tasks
from ph3_eval.heads.layout import find_layout
from ph3_eval.methods.deciding import closed_book
from ph3_eval.methods.lora.factors import Factors
from ph3_eval.methods.trust.probe import features
from ph3_eval.search.residuals import mean_residuals
from ph3_eval.training.gradient import mean_gradient
from tests import pretend
from tests.helpers import evaluated, searched
from tests.toy import GATES, SCALES, dual

TWO = {  # as `parallelize=True` would spread it
    **dict.fromkeys(("model.embed_tokens", "model.rotary_emb", "model.layers.0"), "pretend:0"),
    **dict.fromkeys(("model.layers.1", "model.layers.2", "model.norm", "lm_head"), "pretend:1"),
}
PLACES = {
    "one": lambda model: model.to("pretend:0"),
    "two": lambda model: dispatch_model(model, TWO, main_device="pretend:0"),
}
METHODS = [{}, {"mask": GATES}, {"mask": dual(SCALES)}, {"decoding": "adacad"}]
METHODS += {"decoding": "cad", "fast": False}, {"decoding": "grd"}
SEARCHES = {
    "ph3": {"pairs": 4},
    "gradient": {"pairs": 4},
    "gates": {"steps": 2},
    "juice": {},
    "vector": {"pairs": 4},
}


def probed(prompts, model):
    questions = [prompt.without_context for prompt in prompts]
    return [row.tolist() for row in features(1, questions, closed_book(prompts, model), model)]


def jobs(model, tokenizer, task):
    """Each job's name and results."""
    for method in METHODS:
        lm = PH3LM(model, tokenizer=tokenizer, **method)
        (samples,) = evaluated(lm, task, limit=2, log_samples=True)["samples"].values()
        yield f"answers {method}", [sample["filtered_resps"] for sample in samples]
        if "decoding" not in method:
            pairs = [("The capital of Ba is", ending) for ending in (" Paris.", " Rome")]
            requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
            yield f"likelihood {method}", lm.loglikelihood(requests)
    found = study(PH3LM(model, tokenizer=tokenizer), *load_conflict_tasks(task), False)
    for method, options in SEARCHES.items():
        mask = searched(
            found, method, "context" if method == "juice" else "memory", dev_prompts=4, **options
        )
        yield (
            method,
            [mask.scores, mask.data, [point.rm for point in mask.dev], mask.model.weight_samples],
        )
    yield "residuals", mean_residuals(found, ["The capital", "Q: Oslo"]).tolist()
    factors = Factors(model, find_layout(model), texts := [Continued(tuple(range(5, 25)), 19)], 2)
    values, losses = factors.start(0) + factors.units, [(texts[0], lambda logits: logits.mean())]
    yield "adapter", mean_gradient(model, factors.applied, values, losses)[1].tolist()
    asked = [Prompt("It is Rome. Q: What is the capital of Ba? A:", "Q: The capital of Ba? A:")]
    yield "probe", found.observed(asked, probed)
    yield "explain", mechanism.explain(found, 5)


def assert_close(found, expected, where):
    if isinstance(expected, dict):
        found, expected = list(found.items()), list(expected.items())
    if isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_close(*pair, where)
    elif isinstance(expected, float):
        assert abs(found - expected) <= 2e-3 * max(1, abs(expected)), (where, found, expected)
    else:
        assert found == expected, (where, found, expected)


def main(folder, task):
    loaded, tokenizer = (
        kind.from_pretrained(folder) for kind in (AutoModelForCausalLM, AutoTokenizer)
    )
    expected = dict(jobs(loaded, tokenizer, task))
    pretend.install()
    for count, (place, put) in enumerate(PLACES.items(), 1):
        model = put(copy.deepcopy(loaded))
        assert len({weight.device for weight in model.parameters()}) == count
        assert packable(model)
        for job, found in jobs(model, tokenizer, task):
            assert_close(found, expected[job], f"{job} on {place}")


if __name__ == "__main__":
    # Gates write themselves long texts, and each operation on a pretend device is slow.
    with patch.multiple("ph3_eval.methods.gates.own_text", _LENGTH=6, _TRAINING=4, _HELD_OUT=2):
        main(*sys.argv[1:])
