"""OpenVINO GenAI, at our precision. It runs in the environment of scripts/setup_openvino."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import openvino  # type: ignore[import-not-found]
import openvino_genai as genai  # type: ignore[import-not-found]

from benchmarks.workers.serving import serve


class Peer:
    def __init__(self, folder: str, threads: str) -> None:
        self._folder, self._threads = folder, int(threads)
        self._pipeline: Any = None
        self._schedule: tuple[bool, int] | None = None

    def _load(self, prefix_cache: bool, step_tokens: int) -> Any:
        scheduler = genai.SchedulerConfig()
        scheduler.enable_prefix_caching = prefix_cache
        # A fixed cache never has to grow, and has a place for every request.
        scheduler.cache_size = 3  # GB
        scheduler.max_num_seqs = 512
        scheduler.max_num_batched_tokens = step_tokens
        properties = {
            "INFERENCE_PRECISION_HINT": "bf16",
            "KV_CACHE_PRECISION": "bf16",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
            "INFERENCE_NUM_THREADS": self._threads,
        }
        return genai.ContinuousBatchingPipeline(self._folder, scheduler, "CPU", properties)

    def _generate(self, prompts: list[list[int]], limit: int, stops: list[str]) -> list[list[int]]:
        config = self._pipeline.get_config()
        config.max_new_tokens, config.do_sample = limit, False
        config.stop_strings, config.include_stop_str_in_output = set(stops), True
        inputs = [openvino.Tensor(np.array([ids], dtype=np.int64)) for ids in prompts]
        results = self._pipeline.generate(inputs, [config] * len(inputs))
        return [list(result.m_generation_ids[0]) for result in results]

    def prepare(
        self, prompts: list[list[int]], limit: int, stops: list[str], schedule: tuple[bool, int]
    ) -> Callable[[], list[list[int]]]:
        # A prefix cache would keep whole prompts from the run before, so it starts afresh.
        if schedule[0] or schedule != self._schedule:
            self._pipeline = None
            self._pipeline, self._schedule = self._load(*schedule), schedule
            self._generate([ids[:-65:-1] for ids in prompts[:8]], 4, stops)  # reversed, to miss it
        return lambda: self._generate(prompts, limit, stops)


if __name__ == "__main__":
    serve(Peer(*sys.argv[1:]).prepare)
