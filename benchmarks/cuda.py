"""Generation and path patching on a GPU: `python -m benchmarks.cuda`. It needs the public files.

The models have random weights in the shapes of real ones, so every reply takes all of its tokens.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from benchmarks.heads import path_patching
from benchmarks.requests import agreement, conflict_requests, long_requests, with_stops
from benchmarks.sizes import SMOL, Size
from benchmarks.timing import Kept, Line, in_turn, print_table, versions
from ph3_eval.decoding.check import packable
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import study
from ph3_eval.harness.tasks.index import load_conflict_tasks
from ph3_eval.heads.safe_attention import safe_attention
from ph3_eval.methods.pruning import PAPERS_TASK


def _warm(repeats: int, *rivals: Callable[[], object]) -> list[float]:
    """Each rival's results end on the CPU, so its clock waits for the GPU."""
    in_turn(1, *rivals)
    return in_turn(repeats, *rivals)


def _generation(name: str, ours: PH3LM, size: Size) -> Iterator[Line]:
    works = {
        "ph3_conflicts": (conflict_requests(4 * size.facts), (1280, 512, 256, 128, 16)),
        "ph3_nq": (long_requests(64), (64, 32, 16, 4)),
    }
    for task, (requests, sizes) in works.items():
        own = [request.with_arguments(request.args) for request in requests]
        mine, stock = Kept(ours.generate_until, own, True), {}
        (taken,) = _warm(size.repeats, mine)
        for rows in sizes:
            hf = HFLM(ours.model, tokenizer=ours.tokenizer, batch_size=rows)
            theirs, times = Kept(hf.generate_until, with_stops(own), True), []
            # It may be quicker without cuDNN's attention, or fail with it, or not fit at all.
            for kernels in (safe_attention, nullcontext):
                with suppress(RuntimeError), kernels():
                    times += _warm(size.repeats, theirs)
            if times:
                stock[rows] = min(times), theirs.value
            if len(stock) == 2:  # the two largest that fit
                break
        best = min(stock, key=stock.__getitem__)
        against = f"`hf`, batch {best} (best of {', '.join(map(str, stock))})"
        note = agreement(mine.value, stock[best][1])
        yield Line(f"`{task}`, {len(own)} requests", name, against, stock[best][0], taken, note)


def _lines(name: str, config: Any, tokenizer: Any, size: Size) -> Iterator[Line]:
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    if not packable(model):
        raise SystemExit(f"{name} failed the trial of packing, so the fast path cannot be timed.")
    ours = PH3LM(model, tokenizer=tokenizer)
    capitals = study(ours, load_conflict_tasks(PAPERS_TASK)[0], chat=False)
    yield path_patching(name, capitals, size.pairs, partial(_warm, size.repeats))
    yield from _generation(name, ours, size)


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit(
            "This benchmark needs a CUDA device. For a CPU, run `python -m benchmarks`."
        )
    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    shapes = {
        "Llama-2-7B": LlamaConfig(vocab_size=len(tokenizer)),  # the class's defaults are its shape
        SMOL: AutoConfig.from_pretrained(SMOL),
    }
    print(f"{torch.cuda.get_device_name()}, bfloat16; {versions()}.", end="\n\n")
    print_table(line for each in shapes.items() for line in _lines(*each, tokenizer, Size()))


if __name__ == "__main__":
    main()
