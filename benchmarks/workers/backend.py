"""An lm-eval backend: stock `hf`, or the `ph3` of whichever release is first on the path."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from lm_eval.models.huggingface import HFLM

from benchmarks.workers.serving import serve
from ph3_eval.harness.backend import PH3LM


def main(backend: str, model: str, dtype: str) -> None:
    lm = {"hf": HFLM, "ph3": PH3LM}[backend](model, dtype=dtype, device="cpu")

    def prepare(requests: list[Any], batch_size: int = 1) -> Callable[[], list[str]]:
        lm.batch_size_per_gpu = batch_size
        return partial(lm.generate_until, requests, True)

    serve(prepare)


if __name__ == "__main__":
    main(*sys.argv[1:])
