"""Whether packed passes give the logits that each prompt would get alone."""

import logging
from collections.abc import Callable, Sequence
from contextvars import Context
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from ph3_eval.decoding.alone import Alone
from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.structure import may_pack
from ph3_eval.devices import is_out_of_memory
from ph3_eval.heads.layout import Model

logger = logging.getLogger(__name__)

_STEPS = (7, 11)  # the tokens that each prompt is continued with, under hooks
_VERDICTS: WeakKeyDictionary[Model, dict[object, bool]] = WeakKeyDictionary()


def packable(model: Model) -> bool:
    """Whether the model's prompts can share a pass. It is tried once, without our hooks."""
    if not may_pack(model):
        return False
    verdicts = _VERDICTS.setdefault(model, {})
    state = model.dtype, model.device, model.config.get_text_config()._attn_implementation
    if state not in verdicts:
        verdicts[state] = Context().run(_passes, _model_trial, model)
        if not verdicts[state]:
            logger.warning("Packed prompts do not get this model's own logits, so it runs slower.")
    return verdicts[state]


def hooks_are_packable(model: Model) -> bool:
    """Tries a packable model as it is now, with whatever hooks are on it."""
    return _passes(_hooks_trial, model)


def _passes(trial: Callable[[Model], bool], model: Model) -> bool:
    try:
        with fast_inference(model):
            return trial(model)
    except Exception as error:  # a model may fail in any way on a mask or cache that it cannot use
        if is_out_of_memory(error):
            raise
        logger.debug("A packed pass failed.", exc_info=True)
        return False


def _model_trial(model: Model) -> bool:
    """Two texts that begin alike. Each of their prefixes is a prompt, and is continued by one."""
    tokens = _tokens(model, 21)
    texts = tokens[:12], tokens[:2] + tokens[12:]
    own = [_whole(model, text) for text in texts]
    prompts = [text[:end] for text in texts for end in range(3, len(text))]
    following = [token for text in texts for token in text[3:]]
    packed = _decoded(Batch(model, len(prompts), 320), prompts, [following])
    expected = torch.stack([torch.cat([o[2:-1] for o in own]), torch.cat([o[3:] for o in own])])
    errors = _errors(packed, expected, model.dtype)  # [first token and next, prompts]
    if torch.finfo(model.dtype).bits >= 32:
        return bool(errors.max() <= 1)
    # Rounding can send a token to another expert. That moves a few of a text's logits far and the
    # others a little, where a fault moves them all far.
    has_experts = any("Expert" in type(module).__name__ for module in model.modules())
    by_text = errors.split([len(text) - 3 for text in texts], dim=1)
    usual = max(float(each.median(dim=1).values.max()) for each in by_text)
    is_close = usual <= (3 if has_experts else 1)
    # Rounding could also hide a weak bias by index. Such a model ignores positions to the bit.
    return is_close and not torch.equal(own[1], _whole(model, texts[1], spacing=2))


def _hooks_trial(model: Model) -> bool:
    """Prompts of unlike lengths, with a shared prefix, and with one that begins another."""
    limit = getattr(model.config.get_text_config(), "max_position_embeddings", 72)
    tokens = _tokens(model, min(72, limit - len(_STEPS)))
    prompts = [tokens[:9], tokens, [*tokens[:4], 6, 8], tokens[3:6]]
    own = [_decoded(Alone(model), [prompt], [[token] for token in _STEPS]) for prompt in prompts]
    batch = Batch(model, len(prompts), 320)
    packed = _decoded(batch, prompts, [[token] * len(prompts) for token in _STEPS])
    return bool(_errors(packed, torch.cat(own, dim=1), model.dtype).max() <= 1)


def _tokens(model: Model, count: int) -> list[int]:
    size = model.config.get_text_config().vocab_size
    first = 1000 if size > 2000 else 5  # past special tokens and bytes, which may be untrained
    return [first + 37 * i % min(251, size - first) for i in range(count)]


def _whole(model: Model, text: list[int], spacing: int = 1) -> Tensor:
    ids = torch.tensor([text], device=model.device)
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    if spacing > 1:
        inputs["position_ids"] = spacing * torch.arange(len(text), device=model.device)[None]
    logits: Tensor = model(**inputs, use_cache=False).logits[0]
    return logits


def _decoded(rows: Batch | Alone, prompts: list[list[int]], steps: Sequence[list[int]]) -> Tensor:
    return torch.stack([rows.admit(prompts), *map(rows.step, steps)])


def _errors(found: Tensor, own: Tensor, dtype: torch.dtype) -> Tensor:
    """How far apart each token's logits are, where 1 is the most that rounding explains."""
    found, own, eps = found.float(), own.float(), torch.finfo(dtype).eps
    # An offset that all logits share says nothing, and adds only its own rounding.
    spread = (own - own.mean(dim=-1, keepdim=True)).norm(dim=-1)
    apart = found - own
    apart -= apart.mean(dim=-1, keepdim=True)
    errors: Tensor = apart.norm(dim=-1) / (max(2e-4, 8 * eps) * spread + eps * own.norm(dim=-1))
    return errors.nan_to_num(torch.inf)
