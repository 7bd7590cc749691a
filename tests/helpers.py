"""What several test files share."""

import json
import random
from dataclasses import replace

import torch
from lm_eval import evaluate
from lm_eval.api.model import LM

from benchmarks.naive import naive_path_patch
from ph3_eval import mechanism, path_patch
from ph3_eval.harness.tasks.index import our_tasks
from ph3_eval.mechanism.elements import find_elements
from ph3_eval.methods import Search
from ph3_eval.methods.making import make_mask
from ph3_eval.methods.registry import METHODS
from tests import tiny
from tests.toy import CONFLICT, PAIRS


class Scripted(LM):
    """Any backend that generates text."""

    tokenizer_name = "scripted"

    def __init__(self, reply):
        super().__init__()
        self.reply, self.prompts = reply, []

    def generate_until(self, requests):
        self.prompts += [request.args[0] for request in requests]
        return [self.reply(request) for request in requests]

    def apply_chat_template(self, messages, add_generation_prompt=True):
        return "".join(f"<{m['role']}>{m['content']}" for m in messages) + "<assistant>"

    loglikelihood = loglikelihood_rolling = None


def run(name, reply, metadata=None, **options):
    lm = Scripted(reply)
    return evaluate(lm, our_tasks(metadata).load([str(name)]), **options), lm.prompts


def truthful(request):
    return f" {request.doc['answers'][0][0]}."


def evaluated(lm, task, metadata=None, **options):
    return evaluate(lm, our_tasks(metadata).load([str(task)]), **options)


def metrics(results):
    """Those of the only task, by name."""
    (found,) = results["results"].values()
    return {key.removesuffix(",none"): v for key, v in found.items() if "_stderr" not in key}


def stored_results(folder):
    paths = sorted(p for p in folder.rglob("results_*.json") if "/.d" not in str(p))
    return [json.loads(path.read_text()) for path in paths]


def recording(study):
    """The study, and a list that gains every text that it encodes or answers."""
    texts = []

    def encode(text):
        texts.append(text)
        return study.encode(text)

    def generate(prompts, steering):
        texts.extend(prompt.text for prompt in prompts)
        return study.generate(prompts, steering)

    return replace(study, encode=encode, generate=generate), texts


def searched(study, method="ph3", target="memory", dev_prompts=200, **options):
    """The mask that a method makes on one study."""
    maker = METHODS[method]
    search = Search([study], study.task, target, maker.Training(**options))
    return make_mask(maker, search, dev_prompts)


def random_prompts(seed, count=14):
    """Prompts of many lengths that share prefixes, with repeats and one inside another."""
    rng = random.Random(seed)
    prompts = [[5]]
    while len(prompts) < count:
        stem = rng.choice(prompts)
        tail = [rng.randrange(4, tiny.VOCAB) for _ in range(rng.choice([0, 1, 3, 9, 20]))]
        prompts.append(stem[: rng.randint(1, len(stem))] + tail)
    return prompts


def ends(tokens):
    return tokens[-1] % 5 == 0


def stock(model, prompt):
    stops = list(range(0, tiny.VOCAB, 5))
    ids = torch.tensor([prompt])
    output = model.generate(
        ids, attention_mask=torch.ones_like(ids), max_new_tokens=9, eos_token_id=stops
    )
    return output[0, len(prompt) :].tolist()


def assert_equals_naive(model):
    scores = path_patch(model, tiny.tokenizer(), PAIRS)
    expected = naive_path_patch(model, tiny.tokenizer(), PAIRS)
    assert expected.abs().max() > 0.01
    torch.testing.assert_close(scores, expected, atol=1e-4, rtol=0)


def example(model, conflict=CONFLICT):
    tokens = tiny.tokenizer().encode(conflict.prompt())
    elements = find_elements(conflict, conflict.prompt(), tokens, tiny.tokenizer())
    top = int(model(torch.tensor([tokens])).logits[0, -1].argmax())
    return mechanism.Example(conflict, "memory", tokens, elements, {"memory": top, "context": 9})
