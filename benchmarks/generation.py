"""The `ph3` backend beside stock `hf`, on the same weights and requests."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from benchmarks.timing import GPT2, PYTHIA, SMOL, Kept, Line, Products, in_turn, seconds
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.methods.choice import parse_mask
from ph3_eval.methods.selection import Selection


def conflict_requests(limit: int | None) -> list[Any]:
    tasks = load_tasks(["ph3_conflicts"])
    for task in tasks:
        task.build_all_requests(limit=limit)
    return [request for task in tasks for request in task.instances]


def long_requests(count: int) -> list[Any]:
    """Prompts of about 600 tokens that share no prefix: several documents, then a question."""
    (task,) = load_tasks(["ph3_world_capital_d"])
    task.build_all_requests()
    documents = [request.args[0] for request in task.instances if request.idx]
    texts = ("\n\n".join(documents[i : i + 6]) for i in range(0, 6 * count, 6))
    settings = task.config.generation_kwargs
    return [Instance("generate_until", {}, (f"{i}. {t}", settings), 0) for i, t in enumerate(texts)]


def _race(
    work: str, ours: PH3LM, requests: list[Any], sizes: list[int], repeats: int, target: str = ""
) -> Line:
    """Against `hf` at whichever of `sizes` is quickest in a first round."""
    stock = {
        size: Kept(
            HFLM(ours.model, tokenizer=ours.tokenizer, batch_size=size).generate_until,
            requests,
            True,
        )
        for size in sizes
    }
    first = {size: seconds(call) for size, call in stock.items()}
    best, fast = min(first, key=first.__getitem__), Kept(ours.generate_until, requests, True)
    their_times, our_times = [first[best]], []
    for repeat in range(repeats):
        with Products(ours.model) as products:
            our_times.append(seconds(fast))
        if repeat < repeats - 1:
            their_times.append(seconds(stock[best]))
    same = sum(a == b for a, b in zip(fast.value, stock[best].value, strict=True))
    note = f"{products.share_of_peak(median(our_times))}; same text on {same} of {len(requests)}"
    against = f"`hf`, batch {best} (best of {', '.join(map(str, sizes))})"
    model = ours.model.name_or_path
    return Line(work, model, against, median(their_times), median(our_times), target, note)


def conflicts(repeats: int, limit: int) -> Iterator[Line]:
    requests = conflict_requests(limit)
    work = f"`ph3_conflicts`, {len(requests)} requests"
    for name in (GPT2, SMOL):
        ours = PH3LM(name, dtype="float32")
        ours.generate_until(requests[:2], True)
        line = _race(work, ours, requests, [16, 32, 64], repeats, "2.5")
        yield line
        yield _unbatched(work, ours, requests, line.ours)


def _unbatched(work: str, ours: PH3LM, requests: list[Any], our_time: float) -> Line:
    """One at a time, a request's cost does not depend on the others, so time a sample."""
    hf, step = HFLM(ours.model, tokenizer=ours.tokenizer), max(3, len(requests) // 23 | 1)
    sample = [request for start in range(3) for request in requests[start::step]]
    theirs = seconds(partial(hf.generate_until, sample, True)) * len(requests) / len(sample)
    model = ours.model.name_or_path
    return Line(work, model, "`hf`, no batch flag", theirs, our_time, "10", f"{len(sample)} timed")


def larger(repeats: int, limit: int) -> Iterator[Line]:
    """Twice the requests, where less of the time goes on the last few rows of a batch."""
    requests = conflict_requests(2 * limit)
    work, ours = f"`ph3_conflicts`, {len(requests)} requests", PH3LM(SMOL, dtype="float32")
    (taken,) = in_turn(repeats, partial(ours.generate_until, requests, True))
    yield _unbatched(work, ours, requests, taken)
    yield _race(f"{work}, bfloat16", PH3LM(SMOL, dtype="bfloat16"), requests, [32, 64], repeats)


def long_prompts(repeats: int, limit: int) -> Iterator[Line]:
    for name, count in ((GPT2, limit), (SMOL, max(2, limit // 2))):
        ours, requests = PH3LM(name, dtype="float32"), long_requests(count)
        length = sum(len(ours.tok_encode(request.args[0])) for request in requests) // count
        sizes = [count // 2, count]
        yield _race(f"{count} prompts of {length} tokens", ours, requests, sizes, repeats, "1.5")


def others(repeats: int, limit: int) -> Iterator[Line]:
    requests = conflict_requests(max(1, limit // 2))
    for name, dtype in ((SMOL, "bfloat16"), (PYTHIA, "float32")):
        ours = PH3LM(name, dtype=dtype)
        ours.generate_until(requests[:2], True)
        work = f"`ph3_conflicts`, {len(requests)} requests, {dtype}"
        yield _race(work, ours, requests, [16, 32], repeats)


def likelihood(repeats: int, limit: int) -> Iterator[Line]:
    """This needs the public files."""
    for name in (GPT2, SMOL):
        ours = PH3LM(name, dtype="float32")
        for task in load_tasks(["ph3_memotrap", "ph3_lambada"]):
            task.build_all_requests(limit=2 * limit)
            stock = {n: HFLM(ours.model, tokenizer=ours.tokenizer, batch_size=n) for n in (4, 16)}
            calls = (
                partial(lm.loglikelihood, task.instances, True) for lm in (ours, *stock.values())
            )
            taken, *theirs = in_turn(repeats, *calls)
            best, size = min(zip(theirs, stock, strict=True))
            work = f"`{task.task_name}`, {len(task.instances)} requests"
            yield Line(work, name, f"`hf`, batch {size} (best of 4, 16)", best, taken, "2")


def mask_cost(repeats: int, _: int) -> Iterator[Line]:
    lm = PH3LM(GPT2, dtype="float32", batch_size=16)
    masked = lm.selector(chat=False).select(parse_mask("memory"))
    prompts = [request.args[0] for request in conflict_requests(None)[1:33:4]]
    # A fixed number of tokens, since a mask also changes where an answer ends.
    settings = {"until": [], "max_gen_toks": 4, "eos_token_id": None}
    work = {
        "generate_until": [Instance("generate_until", {}, (p, settings), 0) for p in prompts],
        "loglikelihood": [Instance("loglikelihood", {}, (p, " Paris"), 0) for p in prompts],
    }

    def under(selection: Selection, kind: str) -> None:
        with lm.steered(selection):
            getattr(lm, kind)(work[kind], True)

    for kind in work:
        times = in_turn(10 * repeats, *(partial(under, s, kind) for s in (Selection(), masked)))
        yield Line(f"`{kind}` under a mask", GPT2, "no mask", times[0], times[1], "0.98")
