"""Prints the table of docs/performance.md, a line at a time. Run nothing else meanwhile."""

import logging
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks import backend, commands, generation, growth, heads
from benchmarks.peak import peak_rate
from benchmarks.sizes import LARGE, QUICK, SMOL, Size
from benchmarks.timing import print_table, versions
from ph3_eval.devices import cpu_has_bfloat16

USUAL = {
    "conflicts": generation.conflicts,
    "long": generation.long_prompts,
    "larger": generation.larger_model,
    "float32": generation.float32,
    "compare": commands.compare,
    "ph3": commands.ph3_mask,
    "gates": commands.gates_mask,
    "leaderboard": commands.leaderboard,
    "start-up": commands.start_up,
    "mask-cost": backend.mask_cost,
    "naive": heads.against_naive,
}
RACES = USUAL | {
    "method-cost": backend.method_cost,
    "likelihood": backend.likelihood,
    "lens": heads.against_lens,
}
NOTES = {"growth": growth.growth, "facts": growth.own_facts}
_OPENVINO_MODELS = {"conflicts": SMOL, "long": SMOL, "larger": LARGE}
_IN_BFLOAT16 = {*_OPENVINO_MODELS, "compare", "ph3", "gates", "method-cost"}
_PARTS = (
    f"By default {', '.join(USUAL)}. These run only when named: "
    f"{', '.join(name for name in [*RACES, *NOTES] if name not in USUAL)}."
)


def hardware() -> str:
    processor = (
        Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[0].strip(": \t")
    )
    peak = f"{peak_rate(torch.float32) / 1e9:.0f} GFLOP/s in float32"
    if cpu_has_bfloat16():
        peak += f", {peak_rate(torch.bfloat16) / 1e9:.0f} in bfloat16"
    threads = torch.get_num_threads()
    return f"{processor}, {threads} threads; {versions()}. Peak matrix product: {peak}."


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=_PARTS)] = None,
    repeats: Annotated[int | None, typer.Option(min=1, help="Runs to take the median of.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Steps to train gates for.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny sizes, as a smoke test.")] = False,
) -> None:
    """Time ph3-eval beside its peers on this machine's CPU (Linux)."""
    parts, size = parts or list(USUAL), QUICK if quick else Size()
    size = replace(size, repeats=repeats or size.repeats, steps=steps or size.steps)
    if unknown := set(parts) - RACES.keys() - NOTES.keys():
        raise typer.BadParameter(f"no such part: {', '.join(unknown)}")
    for part, model in _OPENVINO_MODELS.items():
        if part in parts and not all(path.exists() for path in generation.openvino_files(model)):
            raise typer.BadParameter(f"{part} needs OpenVINO. Run scripts/setup_openvino first.")
    if (emulated := [part for part in parts if part in _IN_BFLOAT16]) and not cpu_has_bfloat16():
        raise typer.BadParameter(
            f"this processor has no instructions for bfloat16, which these parts need: "
            f"{', '.join(emulated)}. Name others to run only those."
        )
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    start = time.perf_counter()
    print(hardware(), end="\n\n")
    if races := [RACES[name] for name in parts if name in RACES]:
        print_table(line for race in races for line in race(size))
    for sentence in (each for name in parts if name in NOTES for each in NOTES[name]()):
        print("-", sentence, flush=True)
    print(f"The run took {(time.perf_counter() - start) / 60:.1f} minutes.", file=sys.stderr)


if __name__ == "__main__":
    typer.run(main)
