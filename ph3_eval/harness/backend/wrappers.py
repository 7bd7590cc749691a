"""Vision-language checkpoints that lm-eval cannot load as causal models, such as `mistral3`."""

from typing import Any

from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
)


def is_wrapper(config: Any) -> bool:
    """Whether a causal decoder is inside, and loads only with the rest. Text alone runs on it."""
    return (
        config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
        and config.model_type not in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and not config.is_encoder_decoder
        and config.get_text_config().model_type in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    )
