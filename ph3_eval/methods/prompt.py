"""The paper's Prompt baseline: an instruction to use one source and ignore the other."""

from typing import Any

from ph3_eval.conflicts.facts import Source
from ph3_eval.conflicts.prompts import INSTRUCTIONS
from ph3_eval.decoding.steering import Steering
from ph3_eval.methods.base import BOTH_WAYS, Method


class Prompt(Method):
    name, label, version = "prompt", "Prompt", "1"
    targets = BOTH_WAYS

    def steer(self, model: Any, tokenizer: Any, target: Source | None, options: Any) -> Steering:
        return Steering(instruction=INSTRUCTIONS[str(target)])
