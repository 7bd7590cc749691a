"""Prints the table of docs/devices.md. Run as `python -m benchmarks.cuda`, with the public files.

The models have random weights in the shapes of real ones, so every reply takes all of its tokens.
"""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from benchmarks.heads import path_patching
from benchmarks.requests import conflict_requests, long_requests, with_stops
from benchmarks.sizes import SMOL, Size
from benchmarks.timing import Line, in_turn, print_table, versions
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import study
from ph3_eval.harness.tasks.index import load_conflict_tasks
from ph3_eval.methods.pruning import PAPERS_TASK


def _warm(repeats: int, *rivals: Callable[[], object]) -> list[float]:
    """Each rival's results end on the CPU, so its clock waits for the GPU."""
    in_turn(1, *rivals)
    return in_turn(repeats, *rivals)


def _generation(name: str, ours: PH3LM, size: Size) -> Iterator[Line]:
    works = {
        "ph3_conflicts": (conflict_requests(4 * size.facts), (128, 256, 512)),
        "ph3_nq": (long_requests(64), (16, 32, 64)),
    }
    for task, (requests, sizes) in works.items():
        stock = (HFLM(ours.model, tokenizer=ours.tokenizer, batch_size=rows) for rows in sizes)
        calls = (partial(lm.generate_until, with_stops(requests), True) for lm in (ours, *stock))
        taken, *theirs = _warm(size.repeats, *calls)
        best, rows = min(zip(theirs, sizes, strict=True))
        against = f"`hf`, batch {rows} (best of {', '.join(map(str, sizes))})"
        yield Line(f"`{task}`, {len(requests)} requests", name, against, best, taken)


def _lines(name: str, config: Any, tokenizer: Any, size: Size) -> Iterator[Line]:
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    ours = PH3LM(model, tokenizer=tokenizer)
    yield from _generation(name, ours, size)
    capitals = study(ours, load_conflict_tasks(PAPERS_TASK)[0], chat=False)
    yield path_patching(name, capitals, size.pairs, partial(_warm, size.repeats))


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit(
            "This benchmark needs a CUDA device. For a CPU, run `python -m benchmarks`."
        )
    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    shapes = {
        SMOL: AutoConfig.from_pretrained(SMOL),
        "Llama-2-7B": LlamaConfig(vocab_size=len(tokenizer)),  # the class's defaults are its shape
    }
    print(f"{torch.cuda.get_device_name()}, bfloat16; {versions()}.", end="\n\n")
    print_table(line for each in shapes.items() for line in _lines(*each, tokenizer, Size()))


if __name__ == "__main__":
    main()
