"""The `ph3` backend: log-likelihood beside `hf`, and what a method costs."""

from collections.abc import Iterator
from functools import partial

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from benchmarks.requests import conflict_requests, long_requests
from benchmarks.sizes import GPT2, SMOL, Size
from benchmarks.timing import Line, in_turn
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import load_tasks


def likelihood(size: Size) -> Iterator[Line]:
    """This needs the public files."""
    for name in (GPT2, SMOL):
        ours = PH3LM(name, dtype="float32")
        for task in load_tasks(["ph3_memotrap", "ph3_lambada"]):
            task.build_all_requests(limit=size.facts)
            stock = {n: HFLM(ours.model, tokenizer=ours.tokenizer, batch_size=n) for n in (4, 16)}
            calls = (
                partial(lm.loglikelihood, task.instances, True) for lm in (ours, *stock.values())
            )
            taken, *theirs = in_turn(size.repeats, *calls)
            best, rows = min(zip(theirs, stock, strict=True))
            work = f"`{task.task_name}`, {len(task.instances)} requests"
            yield Line(work, name, f"`hf`, batch {rows} (best of 4, 16)", best, taken)


def method_cost(size: Size) -> Iterator[Line]:
    """On RAG prompts. This needs the public files."""
    plain, requests = PH3LM(SMOL, dtype="bfloat16"), long_requests(2 * size.passages)
    names = "trust", "confidence", "grd"
    steered = (PH3LM(plain.model, tokenizer=plain.tokenizer, method=name) for name in names)
    calls = (partial(lm.generate_until, requests, True) for lm in (plain, *steered))
    theirs, *ours = in_turn(size.repeats, *calls)
    for name, taken in zip(names, ours, strict=True):
        work = f"`{name}` on {len(requests)} prompts of `ph3_nq`, bfloat16"
        yield Line(work, SMOL, "the plain model", theirs, taken)


def mask_cost(size: Size) -> Iterator[Line]:
    plain = PH3LM(GPT2, dtype="float32", batch_size=16)
    masked = PH3LM(plain.model, tokenizer=plain.tokenizer, batch_size=16, mask="memory")
    prompts = [request.args[0] for request in conflict_requests(None)[1:33:4]]
    # A fixed number of tokens, since a mask also changes where an answer ends.
    settings = {"until": [], "max_gen_toks": 4, "eos_token_id": None}
    work = {
        "generate_until": [Instance("generate_until", {}, (p, settings), 0) for p in prompts],
        "loglikelihood": [Instance("loglikelihood", {}, (p, " Paris"), 0) for p in prompts],
    }

    for kind, requests in work.items():
        calls = (partial(getattr(lm, kind), requests, True) for lm in (plain, masked))
        times = in_turn(5 * size.repeats, *calls)
        yield Line(f"`{kind}` under a mask", GPT2, "no mask", times[0], times[1])
