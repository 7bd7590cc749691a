"""Generation beside OpenVINO GenAI, stock `hf` and the earlier release, on the same tokens."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import torch
from transformers import AutoTokenizer

from benchmarks.peak import needed_operations, share_of_peak
from benchmarks.processes import RELEASE, Measured, release, worker
from benchmarks.requests import STOPS, agreement, conflict_requests, long_requests, with_stops
from benchmarks.sizes import LARGE, SMOL, Size
from benchmarks.timing import Line

Ask = Callable[..., Measured]
_UNCACHED = ((False, 256), (False, 2048))


class _Work(NamedTuple):
    name: str
    """With a place for the number of requests, and for their mean length."""
    requests: list[Any]
    batch_sizes: Sequence[int]
    """Those that `hf` tries."""
    schedules: Sequence[tuple[bool, int]]
    """Those that OpenVINO tries: whether it has a prefix cache, and the most tokens in a step."""


def _conflicts(facts: int, batch_sizes: Sequence[int]) -> _Work:
    requests = conflict_requests(facts)
    return _Work("`ph3_conflicts`, {} requests", requests, batch_sizes, [*_UNCACHED, (True, 256)])


def _passages(count: int, batch_sizes: Sequence[int]) -> _Work:
    sizes = sorted({min(size, count) for size in batch_sizes})
    return _Work("`ph3_nq`, {} prompts of {} tokens", long_requests(count), sizes, _UNCACHED)


def openvino_files(model: str) -> tuple[Path, Path]:
    """The Python and the exported model that scripts/setup_openvino makes."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = Path(os.environ.get("PH3_OPENVINO_DIR") or cache / "ph3-eval-openvino")
    return home / "env/bin/python", home / "models" / model


def _openvino(model: str) -> AbstractContextManager[Ask]:
    python, folder = openvino_files(model)
    return worker("genai", str(folder), str(torch.get_num_threads()), python=str(python))


def _middle(runs: Sequence[Measured]) -> Measured:
    return runs[-1]._replace(seconds=median(run.seconds for run in runs))


def _line(
    work: str, model: str, dtype: str, against: str, theirs: Measured, ours: Measured, count: int
) -> Line:
    share = share_of_peak(count, ours.seconds, getattr(torch, dtype))
    memory = f"{ours.memory:.1f} GB"  # a peer's peak would count the settings that it lost with
    note = f"{share}; {memory}; {agreement(ours.result, theirs.result)}"
    return Line(f"{work}, {dtype}", model, against, theirs.seconds, ours.seconds, note)


def _race(model: str, works: Sequence[_Work], repeats: int) -> Iterator[Line]:
    """Each peer runs once at each of its settings, and is judged at the quickest."""
    tokenizer = AutoTokenizer.from_pretrained(model)
    with (
        worker("backend", "ph3", model, "bfloat16") as ph3,
        worker("backend", "hf", model, "bfloat16") as hf,
        _openvino(model) as openvino,
    ):
        for work in works:
            own = [request.with_arguments(request.args) for request in work.requests]
            plain, prompts = with_stops(own), tokenizer([r.args[0] for r in own]).input_ids
            limit = own[0].args[1]["max_gen_toks"]
            peer = partial(openvino, prompts=prompts, limit=limit, stops=STOPS)
            ph3(requests=own[:1])
            hf(requests=plain[:1])

            tried = {each: peer(schedule=each) for each in work.schedules}
            schedule = min(tried, key=lambda each: tried[each].seconds)
            their_runs, our_runs = [tried[schedule]], [ph3(requests=own)]
            for _ in range(repeats - 1):
                their_runs.append(peer(schedule=schedule))
                our_runs.append(ph3(requests=own))
            ours, theirs = _middle(our_runs), _middle(their_runs)
            texts = tokenizer.batch_decode(theirs.result, skip_special_tokens=True)

            name = work.name.format(len(own), sum(map(len, prompts)) // len(own))
            count = needed_operations(model, prompts, tokenizer(ours.result).input_ids)
            line = partial(_line, name, model, "bfloat16", ours=ours, count=count)
            setting = f"prefix cache {'on' if schedule[0] else 'off'}, {schedule[1]} tokens a step"
            against = f"OpenVINO GenAI, {setting} (best of {len(tried)})"
            yield line(against, theirs._replace(result=texts))

            stock = {size: hf(requests=plain, batch_size=size) for size in work.batch_sizes}
            best = min(stock, key=lambda size: stock[size].seconds)
            yield line(f"`hf`, batch {best} (best of {', '.join(map(str, stock))})", stock[best])


def conflicts(size: Size) -> Iterator[Line]:
    return _race(SMOL, [_conflicts(size.facts, (16, 32, 64))], size.repeats)


def long_prompts(size: Size) -> Iterator[Line]:
    return _race(SMOL, [_passages(size.passages, (1, 4, 12))], size.repeats)


def larger_model(size: Size) -> Iterator[Line]:
    facts, passages = max(size.facts // 4, 1), max(size.passages // 4, 1)
    return _race(LARGE, [_conflicts(facts, (16, 32)), _passages(passages, (1, 4))], 1)


def float32(size: Size) -> Iterator[Line]:
    """Both releases get plain requests with stop strings, since their own requests differ."""
    works = _conflicts(max(size.facts // 4, 1), ()), _passages(max(size.passages // 6, 1), ())
    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    with (
        release() as code,
        worker("backend", "ph3", SMOL, "float32", code=code) as earlier,
        worker("backend", "ph3", SMOL, "float32") as ph3,
    ):
        for ask in (earlier, ph3):
            ask(requests=with_stops(works[0].requests[:1]))
        for work in works:
            plain = with_stops(work.requests)
            rounds = [[ask(requests=plain) for ask in (earlier, ph3)] for _ in range(size.repeats)]
            theirs, ours = map(_middle, zip(*rounds, strict=True))
            prompts = tokenizer([request.args[0] for request in plain]).input_ids
            name = work.name.format(len(plain), sum(map(len, prompts)) // len(plain))
            count = needed_operations(SMOL, prompts, tokenizer(ours.result).input_ids)
            yield _line(name, SMOL, "float32", RELEASE, theirs, ours, count)
