"""A mask in forms that other software loads: a PEFT adapter, or folded into the weights."""

from pathlib import Path

import torch
from peft import IA3Config, get_peft_model
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.pytorch_utils import Conv1D

from ph3_eval.errors import PH3Error
from ph3_eval.heads.apply import scales_of
from ph3_eval.heads.card import adapter_card
from ph3_eval.heads.layout import Model, find_layout
from ph3_eval.heads.low_rank import Update, adapter_files, updates_of
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.origin import Origin


def refusal(name: object) -> PH3Error:
    return PH3Error(
        f"{name} does more than change weights, so no adapter or checkpoint can hold it. "
        "Export a LoRA, gates or PH3 mask instead."
    )


def check_exportable(mask: Mask) -> None:
    needs_method = mask.data is not None or (mask.recipe or {}).get("needs_method")
    if not mask.has_adapter and (needs_method or mask.dual_run):
        raise refusal(f"This {mask.method or 'two-pass'} mask")


def _input_scales(model: Model, mask: Mask) -> dict[nn.Module, Tensor]:
    """Each attention output projection, with the factor on each of its inputs."""
    check_exportable(mask)
    layout, scales = find_layout(model), {}
    for block, row in zip(layout.blocks, scales_of(mask, layout), strict=True):
        if block.projection is not None:
            scales[block.projection] = row.repeat_interleave(block.width // layout.heads)
    return scales


def save_adapter(model: Model, mask: Mask, source: Origin, folder: Path) -> None:
    """As LoRA, the one kind of adapter that PEFT can switch for each row of a batch."""
    is_lora = mask.has_adapter
    updates = updates_of(mask, find_layout(model)) if is_lora else _as_updates(model, mask)
    base = {"base_model_name_or_path": source.name, "revision": source.revision}
    for name, content in adapter_files(model, updates, **base).items():
        (folder / name).write_bytes(content)
    (folder / "README.md").write_text(adapter_card(mask, source, "LoRA"), encoding="utf-8")


def _as_updates(model: Model, mask: Mask) -> dict[nn.Module, Update]:
    """Scaling some inputs of a matrix adds a multiple of its own columns for them.

    Servers take one rank for a whole adapter, so each layer gets as many inputs as any changes.
    """
    if getattr(model, "is_quantized", False):
        raise PH3Error("Scaling heads as LoRA needs weights that are not quantised. Use --as ia3.")
    scales = _input_scales(model, mask)
    changed = {module: row for module, row in scales.items() if (row != 1).any()} or scales
    rank, updates = max(1, *(int((row != 1).sum()) for row in changed.values())), {}
    for module, row in changed.items():
        inputs = (row == 1).int().argsort(stable=True)[:rank]
        down, weight = (row - 1).diag()[inputs], module.get_parameter("weight").data.cpu()
        up = (weight.T if isinstance(module, Conv1D) else weight)[:, inputs]
        spare = rank - len(inputs)  # where this layer is narrower than another
        updates[module] = Update(pad(down, (0, 0, 0, spare)), pad(up, (0, spare)))
    return updates


def save_ia3(model: Model, mask: Mask, source: Origin, folder: Path) -> None:
    """This changes `model`."""
    if mask.has_adapter:
        raise PH3Error("IA3 only scales heads, and this mask is a LoRA. Use --as adapter.")
    scales = _input_scales(model, mask)
    names = {name: scales[module] for name, module in model.named_modules() if module in scales}
    places = (r"\.".join(r"\d+" if p.isdigit() else p for p in name.split(".")) for name in names)
    pattern = "|".join(dict.fromkeys(places))
    config = IA3Config(
        task_type="CAUSAL_LM",
        target_modules=pattern,
        feedforward_modules=pattern,  # which makes IA3 scale a module's input, not its output
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in scales),
    )
    adapted = get_peft_model(model, config, revision=source.revision)
    for name, row in names.items():
        model.get_submodule(name).ia3_l["default"].data = row[None].clone()
    adapted.save_pretrained(folder, save_embedding_layers=False)
    (folder / "README.md").write_text(adapter_card(mask, source, "IA3"), encoding="utf-8")


def save_checkpoint(model: Model, mask: Mask, folder: Path) -> None:
    """This changes `model`. A weight that its dtype would round is stored in float32."""
    scales = _input_scales(model, mask)
    if getattr(model, "is_quantized", False):
        raise PH3Error("A mask cannot be folded into quantised weights. Export an adapter.")
    updates = updates_of(mask, find_layout(model)) if mask.has_adapter else {}
    for module in dict.fromkeys([*scales, *updates]):
        weight = module.get_parameter("weight")
        matrix = weight.data.T if isinstance(module, Conv1D) else weight.data
        if module in updates:
            matrix = matrix + (updates[module].up @ updates[module].down).to(weight.device)
        else:
            matrix = matrix * scales[module].to(weight.device)
        folded = matrix.T.contiguous() if isinstance(module, Conv1D) else matrix
        is_exact = torch.equal(folded.to(weight.dtype).to(folded.dtype), folded)
        weight.data = folded.to(weight.dtype) if is_exact else folded
    model.save_pretrained(folder)
