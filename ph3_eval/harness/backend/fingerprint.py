"""Hashes of everything about a model that can change an answer, for reusing earlier answers."""

import json
import platform
from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

import torch
import xxhash
from lm_eval.models.huggingface import HFLM
from safetensors import safe_open
from torch.utils.collect_env import get_cpu_info, run

from ph3_eval.harness.backend.hub import model_file
from ph3_eval.hashing import digest, file_digest, folder_digest
from ph3_eval.heads.foreign import is_modified

# Arguments that name files, and ones that cannot change an answer.
SOURCES = ("pretrained", "tokenizer", "peft", "delta", "lora_local_path", "model", "path")
PLACEMENT = ("device", "batch_size", "max_batch_size", "num_concurrent", "max_retries", "timeout")
_CONFIGS = ("config.json", "adapter_config.json", "tokenizer_config.json")
_LIBRARIES = ("ph3-eval", "lm-eval", "transformers", "torch")


def model_digest(backend: Any, model_args: Mapping[str, Any], is_fresh: bool) -> str | None:
    """What tells two models of one name apart in results, if the model can be seen at all.

    A model that a user has held in memory may have been changed there.
    """
    if isinstance(backend, HFLM) and not is_fresh and not is_as_stored(backend.model, model_args):
        return loaded_digest(backend.model, backend.tokenizer)
    named = (model_args.get(key) for key in SOURCES if key != "model")
    parts = [source_digest(name, model_args) for name in named if name and isinstance(name, str)]
    return digest(*parts) if parts else None


def answers_digest(backend: Any, model_args: Mapping[str, Any], is_fresh: bool) -> str:
    """Everything about a backend that can change an answer, but for our own steering."""
    named = {k: v for k, v in model_args.items() if k not in SOURCES or isinstance(v, str)}
    parts: list[object] = [arguments_digest(type(backend).__name__, named)]
    if isinstance(backend, HFLM):
        model = backend.model
        parts += model.dtype, is_fresh or loaded_digest(model, backend.tokenizer)
        parts.append(not is_fresh and is_modified(model) and uuid4())  # hooks cannot be hashed
    return digest(*parts)


def machine(device: torch.device) -> str:
    """What a timing on `device` depends on."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    processor = get_cpu_info(run).partition("Model name:")[2].partition("\n")[0].strip()
    return f"{device.type}: {processor or platform.processor()}, {torch.get_num_threads()} threads"


def source_digest(source: str, model_args: Mapping[str, Any]) -> str:
    """The contents of a model's file or folder, or the commit of its Hugging Face repository."""
    path, subfolder = Path(source), str(model_args.get("subfolder") or "")
    if path.is_file():
        return file_digest(path)
    if path.is_dir():
        return folder_digest(path, subfolder)
    for name in _CONFIGS:
        if config := model_file(source, name, dict(model_args)):
            return digest(config.parents[len(Path(subfolder).parts)].name, subfolder)
    return digest(source)


def _tensor_digest(tensor: torch.Tensor) -> bytes:
    return xxhash.xxh3_128_digest(
        tensor.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data
    )


def is_as_stored(model: Any, model_args: Mapping[str, Any]) -> bool:
    """Whether a model in memory still has the config and the weights of the files that it names."""
    name = model.name_or_path
    if not (config := name and model_file(name, "config.json", dict(model_args))):
        return False
    try:
        stored = type(model.config).from_pretrained(config.parent)
    except (OSError, ValueError):
        return False
    mine, theirs = (each.to_diff_dict() for each in (model.config, stored))
    if any(mine.get(key) != theirs.get(key) for key in {*mine, *theirs} - {"dtype", "use_cache"}):
        return False
    wanted = Counter(map(_tensor_digest, model.parameters()))
    for path in config.parent.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            names = file.keys()
            wanted.subtract(_tensor_digest(file.get_tensor(n).to(model.dtype)) for n in names)
    return max(wanted.values()) <= 0


def loaded_digest(model: Any, tokenizer: Any) -> str:
    """The same for a model in memory, whose files, if it has any, may not be what it now is."""
    weights = xxhash.xxh3_128()
    for name, value in model.state_dict().items():
        weights.update(name.encode())
        if isinstance(value, torch.Tensor) and not value.is_meta:
            weights.update(_tensor_digest(value))
    rules = getattr(tokenizer, "backend_tokenizer", None)
    splitting = json.loads(rules.to_str()) if rules else tokenizer.get_vocab()
    # Encoding a batch leaves its own padding and truncation behind.
    splitting = {k: v for k, v in splitting.items() if k not in ("padding", "truncation")}
    settings = (model.config.to_json_string(), model.generation_config.to_json_string())
    adapters = getattr(model, "peft_config", None), _active_adapters(model)
    return digest(weights.hexdigest(), splitting, tokenizer.chat_template, settings, adapters)


def _active_adapters(model: Any) -> list[object]:
    layers = (module for module in model.modules() if hasattr(module, "merged_adapters"))
    return [(m.active_adapters, m.disable_adapters, getattr(m, "scaling", None)) for m in layers]


def arguments_digest(backend: str, model_args: Mapping[str, Any]) -> str:
    """A backend by its name and arguments, with the contents of whatever files they name."""
    kept = {key: value for key, value in model_args.items() if key not in PLACEMENT}
    contents = {
        key: source_digest(value, model_args)
        for key, value in kept.items()
        if key in SOURCES and isinstance(value, str)
        # `model` is mostly a name on a server, which is not for the Hugging Face Hub to hear.
        if key != "model" or Path(value).exists()
    }
    return digest(backend, kept, contents, list(map(version, _LIBRARIES)))
