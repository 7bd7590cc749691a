"""Keep the closed-book answer where the model seems to know it, and otherwise read the context.

The judge sees only the question and the closed-book answer. No passage can talk it round, and it
gains nothing from a false passage that happens to be implausible.
"""

from __future__ import annotations

import logging
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.files import ADAPTER_WEIGHTS
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import Search
from ph3_eval.methods.deciding import Deciding, Judge
from ph3_eval.methods.lora import LoRA, adapter_steering
from ph3_eval.search.grid import Candidates

if TYPE_CHECKING:
    from ph3_eval.heads.layout import Model

logger = logging.getLogger(__name__)

_READER = "reader.safetensors"


class Trust(Deciding):
    name, label, version = "trust", "Trust", "2"
    builds_on, files = "lora-context", (_READER,)

    def candidates(self, search: Search) -> Candidates:
        from ph3_eval.methods.trust.fitting import fit_probe

        probe, recipe = fit_probe(search)
        mask, reader = Mask(format_version=2, heads=[], data=probe.model_dump()), search.built_on()
        if reader and not reader.is_empty:
            mask = mask.with_files({_READER: reader.file(ADAPTER_WEIGHTS)})
            recipe["reader"] = reader.sha256
            recipe["reader_task"] = (reader.recipe or {}).get("task")
        else:
            logger.warning("The lora-context mask is empty, so trust reads with the plain model.")
        return self.offered(mask, recipe)

    def remarks(self, recipe: Mapping[str, Any]) -> list[str]:
        if (task := recipe.get("reader_task")) in (LoRA.task, recipe.get("task")):
            return []
        return [f"adapter made on {task}" if task else "no adapter"]

    def judge(self, model: Model, mask: Mask) -> Judge:
        from ph3_eval.methods.trust.probe import Probe, beliefs

        probe = mask.data_as(Probe)
        probe.check_fits(model)
        return partial(beliefs, probe)

    def reader(self, model: Model, mask: Mask) -> Steering:
        return adapter_steering(model, mask, _READER) if mask.files else PLAIN
