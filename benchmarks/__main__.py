"""Prints the table of docs/performance.md. Run nothing else meanwhile."""

import logging
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import torch
import typer
from tabulate import tabulate

from benchmarks import commands, generation, heads
from benchmarks.timing import peak_rate

RACES = {
    "conflicts": generation.conflicts,
    "larger": generation.larger,
    "long": generation.long_prompts,
    "others": generation.others,
    "likelihood": generation.likelihood,
    "mask-cost": generation.mask_cost,
    "naive": heads.against_naive,
    "lens": heads.against_lens,
    "start-up": commands.start_up,
}
NOTES = {"stages": commands.mask_stages, "growth": commands.growth, "facts": commands.own_facts}
HEADER = ["Work", "Model", "Against", "Theirs (s)", "Ours (s)", "Ratio", "Target", "Note"]


def hardware() -> str:
    processor = (
        Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[0].strip(": \t")
    )
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "lm-eval"))
    single, half = (peak_rate(dtype) / 1e9 for dtype in (torch.float32, torch.bfloat16))
    return (
        f"{processor}, {torch.get_num_threads()} threads; {versions}. Peak matrix "
        f"product: {single:.0f} GFLOP/s in float32, {half:.0f} in bfloat16."
    )


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join([*RACES, *NOTES]))] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Runs to take the median of.")] = 3,
    limit: Annotated[int, typer.Option(min=2, help="Facts from each task.")] = 8,
) -> None:
    """Time ph3-eval beside its peers on this machine's CPU (Linux)."""
    if unknown := set(parts or ()) - RACES.keys() - NOTES.keys():
        raise typer.BadParameter(f"no such part: {', '.join(unknown)}")
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    print(hardware(), end="\n\n")
    rows = []
    for name, race in RACES.items():
        for line in race(repeats, limit) if name in (parts or RACES) else ():
            rows.append(line.cells())
            print("\n|", " | ".join(rows[-1]), file=sys.stderr)
    print(tabulate(rows, HEADER, "pipe", disable_numparse=True), end="\n\n", flush=True)
    for name, note in NOTES.items():
        for sentence in note() if name in (parts or NOTES) else ():
            print("-", sentence, flush=True)


if __name__ == "__main__":
    typer.run(main)
