"""Low-rank updates of a model's linear maps: as hooks, and as the two files of a PEFT adapter."""

import json
import re
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from ph3_eval.errors import PH3Error
from ph3_eval.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from ph3_eval.heads.layout import Layout, Model, python_module
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.scope import Hook

_KEY = "base_model.model.{name}.lora_{half}.weight"
# By its layer and its place in that layer, since wrappers change what stands before those.
_PLACE = re.compile(r".*?\.(\d+)\.(.+)\.lora_A\.weight")


class Update(NamedTuple):
    """A module's output gains `up @ down @ input`."""

    down: Tensor  # [rank, inputs]
    up: Tensor  # [outputs, rank]


Updates = Mapping[nn.Module, Update]


def sizes(module: nn.Module) -> tuple[int, int]:
    """A linear map's inputs and outputs."""
    names = ("nx", "nf") if isinstance(module, Conv1D) else ("in_features", "out_features")
    return getattr(module, names[0], 0), getattr(module, names[1], 0)


def update_hooks(updates: Updates) -> list[Hook]:
    return [_hook(module, update) for module, update in updates.items()]


def _hook(module: nn.Module, update: Update) -> Hook:
    held = threading.local()

    @cache
    def factors(device: torch.device, dtype: torch.dtype, inference: bool) -> list[Tensor]:
        """Those made in inference mode could serve no pass that needs gradients."""
        down, up = (half.to(device, dtype).T for half in update)
        return [down, up.contiguous()]  # the orders in which a few rows are multiplied fastest

    def before(args: tuple[Any, ...], _: object) -> None:
        held.inputs = args[0]

    def after(output: Tensor) -> Tensor:
        down, up = factors(output.device, output.dtype, torch.is_inference_mode_enabled())
        low = vars(held).pop("inputs").to(output).flatten(0, -2) @ down
        return torch.addmm(output.flatten(0, -2), low, up).view_as(output)

    return Hook(module, before, after)


def adapter_files(model: Model, updates: Updates, **config: Any) -> dict[str, bytes]:
    """What PEFT's `save_pretrained` would write for these updates, which have one rank."""
    named = {name: updates[m] for name, m in python_module(model).named_modules() if m in updates}
    (rank,) = {len(update.down) for update in named.values()}
    settings = {
        **{"peft_type": "LORA", "task_type": "CAUSAL_LM", "r": rank, "lora_alpha": rank},
        "target_modules": "|".join(map(re.escape, named)),
        "fan_in_fan_out": any(isinstance(module, Conv1D) for module in updates),
        "inference_mode": True,
    }
    tensors = {
        _KEY.format(name=name, half=half): factor.detach().cpu().contiguous()
        for name, update in named.items()
        for half, factor in zip("AB", update, strict=True)
    }
    return {
        ADAPTER_CONFIG: json.dumps(settings | config, indent=2).encode() + b"\n",
        ADAPTER_WEIGHTS: save(tensors, {"format": "pt"}),
    }


def updates_of(mask: Mask, layout: Layout, file: str = ADAPTER_WEIGHTS) -> dict[nn.Module, Update]:
    """Those of a mask that holds an adapter, at the mask's strength and in float32."""
    updates, scale = {}, 1 if mask.scale is None else mask.scale
    try:
        tensors = load(mask.file(file))
        for place in filter(None, map(_PLACE.fullmatch, tensors)):
            module = python_module(layout.blocks[int(place[1])].layer).get_submodule(place[2])
            down, up = tensors[place[0]], tensors[place[0].replace(".lora_A.", ".lora_B.")]
            if (down.shape[1], len(up)) != sizes(module):
                raise LookupError(f"{place[0]} has another shape")
            updates[module] = Update(down.float(), up.float() * scale)
    except (SafetensorError, LookupError, AttributeError) as error:
        raise PH3Error(f"The mask's adapter does not fit this model: {error}.") from None
    return updates
