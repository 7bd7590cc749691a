"""Which model a backend holds: its files, and whatever steers it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lm_eval.api.model import CachingLM
from lm_eval.models.huggingface import HFLM
from torch.nn import Module

from ph3_eval.errors import PH3Error
from ph3_eval.files import EXPORTED_MASK
from ph3_eval.harness.backend.evaluation import Evaluation, backend_is_fresh, loaded_with
from ph3_eval.harness.backend.fingerprint import (
    answers_digest,
    model_digest,
)
from ph3_eval.harness.backend.hub import model_file
from ph3_eval.harness.backend.lm import PH3LM
from ph3_eval.heads.foreign import is_modified
from ph3_eval.heads.mask import Mask, load_mask, owner_of
from ph3_eval.labels import Label


def model_arguments(backend: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that lm-eval passed on to a task, with those that the backend has kept."""
    if not isinstance(backend, HFLM):
        # From Python, lm-eval passes nothing on to the tasks of a task manager that it is given.
        return {**given, **(loaded_with() or _kept(backend))}
    name = backend.pretrained if isinstance(backend.pretrained, str) else backend.model.name_or_path
    kept = {"peft": backend.peft, "delta": backend.delta, "revision": backend.revision}
    return {**given, **getattr(backend, "load_args", {}), **kept, "pretrained": name}


def _kept(backend: Any) -> dict[str, Any]:
    """What a server's client, vLLM or SGLang remembers of its model."""
    if isinstance(engine := getattr(backend, "model_args", None), dict):
        found = dict(engine)
        found["pretrained"] = found.pop("model", None) or found.pop("model_path", None)
        adapter = getattr(backend, "lora_request", None)
        found["lora_local_path"] = getattr(adapter, "lora_path", None)
    elif hasattr(backend, "base_url"):
        found = {"base_url": backend.base_url, "model": getattr(backend, "model", None)}
    else:
        return {}
    found |= {name: getattr(backend, name, None) for name in ("add_bos_token", "think_end_token")}
    return {name: value for name, value in found.items() if value is not None}


def check_arguments(backend: Any, model_args: Mapping[str, Any]) -> None:
    """Refuse one that lm-eval ignores, since the results would name it all the same."""
    if hasattr(backend, "base_url") and "enable_thinking" in model_args:
        raise PH3Error(
            "lm-eval does not send enable_thinking to a server. Leave it out. To switch thinking "
            "off, use local-chat-completions and the server's own option."
        )
    if "lora_paths" in model_args:
        raise PH3Error(
            "lm-eval loads lora_paths into SGLang, but never applies them. Export the mask "
            "--as checkpoint, or use vLLM's lora_local_path."
        )


def exported_mask(model_args: Mapping[str, Any]) -> Mask | None:
    """The mask that `ph3-eval export` built into the model, or whose adapter is on it."""
    names = [model_args.get(key) for key in ("pretrained", "peft", "lora_local_path")]
    # A server's name for its model is not for the Hugging Face Hub to hear.
    served = model_args.get("model")
    names += [served] if served and Path(str(served)).exists() else []
    for name in filter(None, names):
        if path := model_file(str(name), EXPORTED_MASK, dict(model_args)):
            return load_mask(path)
        if mask := owner_of(Path(str(name))):
            return mask
    return None


def labels(backend: Any) -> list[Label]:
    """What steers the backend, or may. Only a stock backend on an untouched model has none."""
    kind, found = type(backend), []
    is_stock = kind.__module__.startswith("lm_eval.models.") and "steered" not in kind.__module__
    if not is_stock and kind is not PH3LM:
        found.append(Label(f"Backend {kind.__name__}"))
    elif isinstance(backend, HFLM) and isinstance(backend.model, Module):
        is_fresh = backend.is_fresh if isinstance(backend, PH3LM) else backend_is_fresh()
        found += [Label("Modified model")] * (not is_fresh and is_modified(backend.model))
    return found + list(backend.selection.labels if isinstance(backend, PH3LM) else ())


def identify_model(evaluation: Evaluation, model_args: Mapping[str, Any]) -> str | None:
    """The model's hash for the results. Also keys `--use_cache`, which knows only the request."""
    if "weights" not in evaluation.found:
        backend, lm, is_fresh = evaluation.backend, evaluation.lm, backend_is_fresh()
        if isinstance(backend, PH3LM):
            evaluation.found["weights"] = backend.model_digest()
            backend.set_cache_hook(backend.cache_hook)  # as the model is now
        else:
            evaluation.found["weights"] = model_digest(backend, model_args, is_fresh)
            if isinstance(lm, CachingLM):
                model = answers_digest(backend, model_args, is_fresh)
                lm.dbdict.encode_key = lambda key: f"{model} {key}"
    weights: str | None = evaluation.found["weights"]
    return weights
