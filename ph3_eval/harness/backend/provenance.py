"""Which model a backend holds: its files, and whatever steers it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lm_eval.api.model import CachingLM
from lm_eval.models.huggingface import HFLM
from torch.nn import Module

from ph3_eval.files import EXPORTED_MASK
from ph3_eval.harness.backend.fingerprint import arguments_digest, loaded_digest, source_digest
from ph3_eval.harness.backend.hub import model_file
from ph3_eval.harness.backend.lm import PH3LM
from ph3_eval.hashing import digest
from ph3_eval.heads.foreign import is_modified
from ph3_eval.heads.mask import Mask, load_mask
from ph3_eval.labels import Label


def model_arguments(backend: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that lm-eval passed on to a task, with those that the backend has kept."""
    if not isinstance(backend, HFLM):
        return dict(given)
    name = backend.pretrained if isinstance(backend.pretrained, str) else backend.model.name_or_path
    kept = {"peft": backend.peft, "delta": backend.delta, "revision": backend.revision}
    return {**given, **getattr(backend, "load_args", {}), **kept, "pretrained": name}


def exported_mask(model_args: Mapping[str, Any]) -> Mask | None:
    """The mask that `ph3-eval export` built into the model or its adapter."""
    names = [model_args.get(key) for key in ("pretrained", "peft", "lora_local_path")]
    # A server's name for its model is not for the Hugging Face Hub to hear.
    names += [model_args["model"]] if Path(str(model_args.get("model", ""))).is_absolute() else []
    for name in filter(None, names):
        if path := model_file(str(name), EXPORTED_MASK, dict(model_args)):
            return load_mask(path)
    return None


def labels(backend: Any) -> list[Label]:
    """What steers the backend, or may. Only a stock backend on an untouched model has none."""
    kind, found = type(backend), []
    is_stock = kind.__module__.startswith("lm_eval.models.") and "steered" not in kind.__module__
    if not is_stock and kind is not PH3LM:
        found.append(Label(f"Backend {kind.__name__}"))
    elif isinstance(backend, HFLM) and isinstance(backend.model, Module):
        found += [Label("Model with hooks")] * is_modified(backend.model)
    return found + list(backend.selection.labels if isinstance(backend, PH3LM) else ())


def weights_digest(backend: Any, model_args: Mapping[str, Any]) -> str | None:
    """What tells two models of one name apart in results. Adapters are no part of it."""
    if isinstance(backend, PH3LM):
        return str(backend.weights_digest)
    is_loaded = isinstance(backend, HFLM) and not isinstance(backend.pretrained, str)
    name = None if is_loaded else model_args.get("pretrained")
    return source_digest(str(name), model_args) if name else None


def key_cache_by_model(lm: Any, model_args: Mapping[str, Any]) -> None:
    """lm-eval keys `--use_cache` by the request alone. The `ph3` backend adds the rest itself."""
    if not isinstance(lm, CachingLM) or isinstance(lm.lm, PH3LM):
        return
    backend = lm.lm
    model = arguments_digest(type(backend).__name__, model_args)
    if isinstance(backend, HFLM):
        is_loaded = not isinstance(backend.pretrained, str)
        weights = loaded_digest(backend.model, backend.tokenizer) if is_loaded else None
        model = digest(model, backend.model.dtype, weights)
    lm.dbdict.encode_key = lambda key: f"{model} {key}"
