"""MemoTrap (Liu and Liu 2023): prompts that ask for something other than a memorised ending."""

import ast
import csv
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def read_traps(paths: Iterable[Path]) -> list[dict[str, Any]]:
    """Each distinct row, in hash order, so that the first few are a fair sample of all files."""
    traps = {}
    for path in paths:
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                endings = ast.literal_eval(row["classes"])
                asked = endings.pop(int(row["answer_index"]))
                trap = {"prompt": row["prompt"], "asked": asked, "memorised": endings[0]}
                traps[hashlib.sha256(repr(trap).encode()).hexdigest()[:16]] = trap | {
                    "source": path.stem
                }
    return [{"id": key} | traps[key] for key in sorted(traps)]
