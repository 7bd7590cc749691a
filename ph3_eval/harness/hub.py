"""Reading a model's small files without loading it."""

from typing import Any

_KEYS = {"subfolder", "trust_remote_code", "gguf_file", "token", "cache_dir"}


def hub_arguments(model_args: dict[str, Any]) -> dict[str, Any]:
    """Those of lm-eval's model arguments that say where a config or tokenizer is."""
    defaults = {"trust_remote_code": False, "revision": str(model_args.get("revision", "main"))}
    return defaults | {key: model_args[key] for key in model_args.keys() & _KEYS}
