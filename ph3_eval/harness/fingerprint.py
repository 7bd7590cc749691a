"""Hashes of everything about a model that can change an answer, for reusing earlier answers."""

import hashlib
import json
import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import xxhash
from platformdirs import user_cache_path
from torch.utils.collect_env import get_cpu_info, run

from ph3_eval import files
from ph3_eval.errors import PH3Error
from ph3_eval.harness.hub import model_file

# Arguments that name files, and ones that cannot change an answer.
SOURCES = ("pretrained", "tokenizer", "peft", "delta", "lora_local_path", "model", "path")
PLACEMENT = ("device", "batch_size", "max_batch_size", "num_concurrent", "max_retries", "timeout")
_MODEL_FILES = {
    *(".safetensors", ".bin", ".gguf", ".pt", ".pth", ".onnx", ".onnx_data", ".xml", ".nemo"),
    *(".json", ".model", ".txt", ".tiktoken", ".jinja", ".py"),
}
_CONFIGS = ("config.json", "adapter_config.json", "tokenizer_config.json")
_LIBRARIES = ("ph3-eval", "lm-eval", "transformers", "torch")
_LARGE = 2**20  # bytes from which a file's hash is remembered


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def machine(device: torch.device) -> str:
    """What a timing on `device` depends on."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    processor = get_cpu_info(run).partition("Model name:")[2].partition("\n")[0].strip()
    return f"{device.type}: {processor or platform.processor()}, {torch.get_num_threads()} threads"


def _read_hash(path: Path) -> str:
    with path.open("rb") as file:
        return str(hashlib.file_digest(file, xxhash.xxh3_128).hexdigest())


def _file_hash(path: Path) -> str:
    """A large file is read once, and again only when the file system says that it has changed."""
    stat = path.stat()
    if stat.st_size < _LARGE:
        return _read_hash(path)
    state = digest(path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    note = user_cache_path("ph3-eval") / "file-hashes" / state
    with suppress(OSError):
        return note.read_text()
    found = _read_hash(path)
    with suppress(PH3Error):  # a read-only home costs time, and nothing else
        files.write(note, found)
    return found


def source_digest(source: str, model_args: Mapping[str, Any]) -> str:
    """The contents of a model's file or folder, or the commit of its Hugging Face repository."""
    path, subfolder = Path(source), str(model_args.get("subfolder") or "")
    if path.is_file():
        return _file_hash(path)
    if path.is_dir():
        folders = {path, path / subfolder, path / subfolder / "additional_chat_templates"}
        found = sorted(p for f in folders for p in f.glob("*") if p.suffix in _MODEL_FILES)
        return digest([(os.path.relpath(p, path), _file_hash(p)) for p in found if p.is_file()])
    for name in _CONFIGS:
        if config := model_file(source, name, dict(model_args)):
            return digest(config.parents[len(Path(subfolder).parts)].name, subfolder)
    return digest(source)


def loaded_digest(model: Any, tokenizer: Any) -> str:
    """The same for a model in memory, whose files, if it has any, may not be what it now is."""
    weights = xxhash.xxh3_128()
    for name, value in model.state_dict().items():
        weights.update(name.encode())
        if isinstance(value, torch.Tensor) and not value.is_meta:
            weights.update(
                value.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data
            )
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
