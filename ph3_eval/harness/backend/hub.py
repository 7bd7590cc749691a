"""Reading a model's small files without loading it."""

from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

_KEYS = {"subfolder", "trust_remote_code", "gguf_file", "token", "cache_dir"}
_OF_A_FILE = ("revision", "subfolder", "token", "cache_dir")


def hub_arguments(model_args: dict[str, Any]) -> dict[str, Any]:
    """Those of lm-eval's model arguments that say where a config or tokenizer is."""
    defaults = {"trust_remote_code": False, "revision": str(model_args.get("revision", "main"))}
    return defaults | {key: model_args[key] for key in model_args.keys() & _KEYS}


def model_file(source: str, name: str, model_args: dict[str, Any]) -> Path | None:
    """A file of a model's folder or Hugging Face repository, or None if it has none."""
    where = {k: v for k, v in hub_arguments(model_args).items() if k in _OF_A_FILE and v}
    if Path(source).exists():
        path = Path(source, where.get("subfolder", ""), name)
        return path if path.is_file() else None
    try:
        return Path(hf_hub_download(source, name, **where))
    except (OSError, ValueError):
        return None
