"""Telling whether two models have the same weights, whatever their names, paths and dtypes.

A hash cannot do it, since a change of dtype changes every byte. So a mask stores eight values of
each weight tensor, and they are compared to within bfloat16's rounding. Tensors are matched by
layer number and value, since their names change between releases of transformers.
"""

import base64
import re

import numpy as np
import torch
from numpy.typing import NDArray

from ph3_eval.heads.layout import Model, find_layout
from ph3_eval.heads.mask import ModelIdentity

_SAMPLES = 8
# The golden ratio spreads the samples over rows and columns for any shape.
_PLACES = [(i * 0.6180339887498949) % 1 for i in range(1, _SAMPLES + 1)]


def identify(model: Model) -> ModelIdentity:
    layers, heads = find_layout(model).shape
    return ModelIdentity(
        name=model.name_or_path,
        model_type=model.config.model_type,
        layers=layers,
        heads=heads,
        weight_samples=sample_weights(model),
    )


def sample_weights(model: Model) -> str:
    """In base64, a row of little-endian float32 for each tensor: its layer, then its samples."""
    rows = []
    for name, weight in model.named_parameters():
        if weight.numel() and not weight.is_meta:
            layer = re.search(r"\.(\d+)\.", name)
            places = torch.tensor([int(p * weight.numel()) for p in _PLACES], device=weight.device)
            values = weight.detach().reshape(-1)[places].float().tolist()
            rows.append([int(layer[1]) if layer else -1, *values])
    return base64.b64encode(np.array(rows, dtype="<f4").tobytes()).decode()


def _rows(identity: ModelIdentity) -> NDArray[np.float32]:
    return np.frombuffer(base64.b64decode(identity.weight_samples), "<f4").reshape(-1, _SAMPLES + 1)


def share_found(wanted: ModelIdentity, within: ModelIdentity) -> float:
    """The share of `wanted`'s tensors that `within` has too."""
    if (wanted.layers, wanted.heads) != (within.layers, within.heads):
        return 0.0
    rows = _rows(within)
    # One step of bfloat16, and the smallest of float16.
    found = [
        np.isclose(rows[rows[:, 0] == row[0]], row, rtol=2**-7, atol=1e-7).all(axis=1).any()
        for row in _rows(wanted)
    ]
    return float(np.mean(found))


def same_weights(first: ModelIdentity, second: ModelIdentity) -> bool:
    return share_found(first, second) == 1 and share_found(second, first) == 1
