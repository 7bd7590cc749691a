"""The `ph3` backend, and what our tasks need to know of any backend."""

from ph3_eval.harness.backend.lm import PH3LM

__all__ = ["PH3LM"]
