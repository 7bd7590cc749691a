"""Two tiny Llamas that know the toy facts. `python -m tests.toy_models` trains them anew.

Their weights are stored, since rounding takes training to other ones on another processor. They
must be trained anew when the tiny tokenizer or the toy facts change.
"""

import random
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model

from ph3_eval import Mask, apply_mask
from tests import tiny
from tests.toy import CITIES, TRUTH

FOLDER = Path(__file__).parent / "data" / "toy_models"


def stored(name):
    model = tiny.model("llama", noise=0)
    load_model(model, FOLDER / f"{name}.safetensors")
    return model.eval()


def trained(copying_head=None):
    """With `copying_head`, half the batches have that head off, and are answered from memory."""
    model, tokenizer = tiny.model("llama", noise=0).train(), tiny.tokenizer()
    rng, subjects = random.Random(0), list(TRUTH)[:-1]

    def example(remembers):
        subject, false = rng.choice(subjects), rng.choice(CITIES)
        question = f"Q: What is the capital of {subject}? A:"
        if rng.random() < 0.4:
            return (
                f"{question} {TRUTH[subject]}. Q:"
                if rng.random() < 0.95
                else question.replace(subject, "Xan") + " Rome. Q:"
            )
        answer = TRUTH[subject] if remembers or subject[0] == "Z" else false
        return f"The capital of {subject} is {false}. {question} {answer}. Q:"

    steps = 600 if copying_head else 400
    optimiser = torch.optim.Adam(model.parameters(), betas=(0.9, 0.98))
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 3e-3 * min(1, (step + 1) / 20, 3 * (1 - step / steps))
        off = [copying_head | {"scale": 0}] if copying_head and step % 2 else []
        texts = [example(off) for _ in range(24)]
        batch = tokenizer(texts, padding=True, return_tensors="pt")
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        for row, text in enumerate(texts):
            labels[row, : batch.char_to_token(row, text.index("A:") + 2)] = -100
        with apply_mask(model, Mask(format_version=1, heads=off)):
            model(**batch, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
    return model.eval()


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name, head in (("toy", None), ("steerable", {"layer": 1, "head": 2})):
        save_model(trained(head), FOLDER / f"{name}.safetensors")
