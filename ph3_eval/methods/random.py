"""A control: as many heads as PH3 prunes, in one fixed random order."""

import random
from typing import Any

from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import MaskMethod
from ph3_eval.methods.ph3 import PH3
from ph3_eval.methods.pruning import Pruning


class Random(Pruning):
    name, label, version = "random", "Random", "1"

    @property
    def maker(self) -> MaskMethod:
        return PH3()

    def adjusted(self, mask: Mask, options: Any) -> Mask:
        if mask.method != self.name:
            draw = random.Random(0).random
            scores = [[round(draw() - 0.5, 6) for _ in row] for row in mask.scores or ()]
            for layer in mask.headless_layers or ():
                scores[layer] = [0.0] * len(scores[layer])
            changes = {"method": self.name, "scores": scores or None, "dev": None}
            mask = mask.model_copy(update=changes).cut(mask.k or 0)
        return super().adjusted(mask, options)
