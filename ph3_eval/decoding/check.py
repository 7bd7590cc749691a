"""Whether packed passes give the logits that each prompt would get alone."""

import torch
from torch import Tensor
from transformers import DynamicCache

from ph3_eval.decoding.batch import Batch, cache_keyword
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.heads.layout import Model

_STEPS = (7, 11)  # the tokens that each prompt is continued with


def _prompts(model: Model) -> list[list[int]]:
    """Of unlike lengths, with a shared prefix, and with one that begins another."""
    config = model.config.get_text_config()
    longest = min(72, getattr(config, "max_position_embeddings", 72) - len(_STEPS))
    tokens = [5 + 37 * i % min(251, config.vocab_size - 5) for i in range(longest)]
    return [tokens[:9], tokens, [*tokens[:4], 6, 8], tokens[3:6]]


def _alone(model: Model, prompt: list[int]) -> Tensor:
    logits, cache = [], DynamicCache(config=model.config)
    for new in (prompt, *([token] for token in _STEPS)):
        ids = torch.tensor([new], device=model.device)
        output = model(input_ids=ids, **{cache_keyword(model): cache}, use_cache=True)
        logits.append(output.logits[0, -1])
    return torch.stack(logits)


def packing_is_exact(model: Model) -> bool:
    """Tries the model as it is now, with whatever hooks are on it."""
    prompts = _prompts(model)
    with fast_inference(model):
        own = torch.stack([_alone(model, prompt) for prompt in prompts], dim=1).float()
        batch = Batch(model, len(prompts), 320)
        try:
            packed = [batch.admit(prompts), *(batch.step([t] * len(prompts)) for t in _STEPS)]
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, TypeError, ValueError, IndexError):
            return False
    errors = (torch.stack(packed).float() - own).norm(dim=-1) / own.norm(dim=-1)
    return bool(errors.max() <= max(1e-4, 8 * torch.finfo(model.dtype).eps))
