"""Where in a model a conflict is decided: the six experiments of the paper's section 4."""

from ph3_eval.mechanism.examples import Example, collect
from ph3_eval.mechanism.experiments import (
    block_flow,
    explain,
    head_scores,
    knock_out,
    two_contexts,
)
from ph3_eval.mechanism.extraction import extraction_rates, head_extraction_rates

__all__ = [
    "Example",
    "block_flow",
    "collect",
    "explain",
    "extraction_rates",
    "head_extraction_rates",
    "head_scores",
    "knock_out",
    "two_contexts",
]
