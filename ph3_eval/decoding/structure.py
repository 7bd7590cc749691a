"""What rules packing out, though a short prompt would not show it."""

import re
import sys
from typing import Any

from ph3_eval.heads.layout import Model, python_module

# Settings that act only on long prompts, on a token's index, or on all of a pass's tokens at once.
_BY_LENGTH = re.compile(
    r"window|chunk|local_(att|layer)|index_|sparse_att|alibi|capacity|temperature|logn|n_floor"
)
_UNDERSTOOD = re.compile(
    r"(use_)?sliding_window|_?sliding_window_pattern|max_window_layers|temperature"
)


def may_pack(model: Model) -> bool:
    """Whether a trial on short prompts would speak for long ones too."""
    config = model.config.get_text_config()
    if model.config.is_encoder_decoder or config._attn_implementation not in ("sdpa", "eager"):
        return False
    adapters = getattr(model, "peft_config", {}).values()
    code = type(python_module(model.get_decoder())).__module__
    settings = (name for name, value in vars(config).items() if value)
    return (
        # A checkpoint's own code may do anything at any length.
        code.startswith("transformers.")
        and not any(_BY_LENGTH.search(s) and not _UNDERSTOOD.fullmatch(s) for s in settings)
        and set(getattr(config, "layer_types", None) or ())
        <= {"full_attention", "sliding_attention"}
        and getattr(config, "use_bidirectional_attention", None) in (None, False, "vision")
        # These rotations depend on the longest sequence in the pass.
        and not re.search("dynamic|longrope", str(getattr(config, "rope_parameters", "")))
        and _has_usual_window(config, code)
        and all(adapter.peft_type in ("LORA", "IA3") for adapter in adapters)
        and not any(getattr(adapter, "alora_invocation_tokens", None) for adapter in adapters)
    )


def _has_usual_window(config: Any, code: str) -> bool:
    """A window that the family does not define is heeded by its cache but not by its mask."""
    if not getattr(config, "sliding_window", None):
        return True
    return (
        hasattr(type(config), "sliding_window")
        and hasattr(type(config), "layer_types") == bool(getattr(config, "layer_types", None))
        and hasattr(sys.modules[code], "create_sliding_window_causal_mask")
    )
