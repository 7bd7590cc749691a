"""Finding a model's attention heads by its structure."""

from dataclasses import dataclass
from typing import Any, Literal

from torch import fx, jit, nn

from ph3_eval.errors import UnsupportedModelError

Model = Any  # a transformers causal language model, bare or wrapped by PEFT
Component = Literal["mlp", "attention"]

_ATTENTION = ("self_attn", "attn", "attention", "self_attention")
_RECURRENT = ("linear_attn", "mamba", "conv")
_PROJECTION = ("o_proj", "out_proj", "c_proj", "dense")
_NORM_ACROSS_HEADS = ("attn_sub_norm", "inner_attn_ln")


@dataclass(frozen=True)
class Block:
    """One decoder layer. Its heads' outputs, side by side, are the input of `projection`."""

    layer: nn.Module
    attention: nn.Module
    """Or, in a hybrid's layer with no heads, the module that mixes tokens in its place."""
    projection: nn.Module | None
    width: int
    """Of the projection's input."""

    def update(self, component: Component) -> nn.Module | None:
        """The module whose output is added to the residual."""
        parts = dict(self.layer.named_children())
        if "post_feedforward_layernorm" in parts:  # Gemma and OLMo 2 normalise each update
            return parts[f"post_{'feedforward' if component == 'mlp' else 'attention'}_layernorm"]
        return parts.get("mlp", parts.get("fc2")) if component == "mlp" else self.attention


@dataclass(frozen=True)
class Layout:
    blocks: list[Block]
    heads: int
    shares_keys: bool = False
    """Some layers attend to the keys and values of a lower one."""

    @property
    def shape(self) -> tuple[int, int]:
        """Every layer counts, with heads or without, so that each keeps its own number."""
        return len(self.blocks), self.heads

    @property
    def projections(self) -> dict[int, nn.Module]:
        """By layer, for those that have heads."""
        return {i: b.projection for i, b in enumerate(self.blocks) if b.projection is not None}

    @property
    def headless(self) -> list[int]:
        return [i for i, block in enumerate(self.blocks) if block.projection is None]


def refuse(model: Model, reason: str) -> UnsupportedModelError:
    return UnsupportedModelError(
        f"This {model.config.model_type} model is not supported: {reason}."
    )


def python_module(module: nn.Module) -> nn.Module:
    """The module inside `torch.compile`'s wrapper. A graph with no Python to run is refused."""
    module = getattr(module, "_orig_mod", module)
    if not isinstance(module, nn.Module) or isinstance(module, jit.ScriptModule | fx.GraphModule):
        raise UnsupportedModelError(
            f"A {type(module).__name__} cannot be steered: TorchScript and exported graphs run no "
            "hooks. Use the transformers model, or convert the result of `ph3-eval export`."
        )
    return module


def find_layout(model: Model) -> Layout:
    """The model's layers and heads, or a refusal where they cannot be told apart."""
    model = python_module(model)
    config = model.config.get_text_config()
    if model.config.is_encoder_decoder or model.get_output_embeddings() is None:
        raise refuse(model, "it is not a causal decoder with a language-model head")
    if any(weight.is_meta for weight in model.parameters()):
        raise refuse(model, "its weights are offloaded; load it whole, on one or more devices")
    if any(hasattr(weight, "device_mesh") for weight in model.parameters()):
        raise refuse(model, "tensor parallelism splits its heads; use parallelize=True instead")
    heads = getattr(config, "num_attention_heads", None)
    stacks = (
        module
        for module in model.get_decoder().modules()
        if isinstance(module, nn.ModuleList)
        and len(module) == getattr(config, "num_hidden_layers", None)
    )
    layers = next(stacks, None)
    if layers is None or not isinstance(heads, int):
        raise refuse(model, "it has no stack of layers with a fixed number of attention heads")
    blocks = [_block(model, layer, i, heads) for i, layer in enumerate(layers)]
    if all(block.projection is None for block in blocks):
        raise refuse(model, "none of its layers has attention heads")
    shares_keys = any(getattr(block.attention, "is_kv_shared_layer", False) for block in blocks)
    return Layout(blocks, heads, shares_keys)


def _block(model: Model, layer: nn.Module, index: int, heads: int) -> Block:
    layer = python_module(layer)
    attention = next((m for name, m in layer.named_children() if name in _ATTENTION), None)
    if attention is None:
        for name, mixer in layer.named_children():
            if name in _RECURRENT:
                return Block(layer, python_module(mixer), None, 0)
        raise refuse(model, f"layer {index} has no attention heads of the usual kind")
    attention = python_module(attention)
    parts = [(name.rpartition(".")[2], module) for name, module in attention.named_modules()]
    projections = [python_module(module) for name, module in parts if name in _PROJECTION]
    if len(projections) != 1 or getattr(attention, "slow_but_exact", False):
        raise refuse(model, f"the attention of layer {index} has no single output projection")
    if any(name in _NORM_ACROSS_HEADS for name, _ in parts):
        raise refuse(model, "it normalises across heads, so they have no separate outputs")
    width = getattr(projections[0], "in_features", None) or getattr(projections[0], "nx", 0)
    size = getattr(attention, "v_head_dim", None) or getattr(attention, "head_dim", width // heads)
    if width != heads * size:
        raise refuse(model, f"the attention output of layer {index} is not {heads} equal heads")
    return Block(layer, attention, projections[0], width)
