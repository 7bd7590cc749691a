"""Hashes of values and of a model's files, for telling when earlier answers still hold."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import xxhash
from platformdirs import user_cache_path

from ph3_eval import files
from ph3_eval.errors import PH3Error

_MODEL_FILES = {
    *(".safetensors", ".bin", ".gguf", ".pt", ".pth", ".onnx", ".onnx_data", ".xml", ".nemo"),
    *(".json", ".model", ".txt", ".tiktoken", ".jinja", ".py"),
}
_LARGE = 2**20  # bytes from which a file's hash is remembered


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def _read_hash(path: Path) -> str:
    with path.open("rb") as file:
        return str(hashlib.file_digest(file, xxhash.xxh3_128).hexdigest())


def file_digest(path: Path) -> str:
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


def source_code_digest() -> str:
    """This package's code, which in a checkout changes more often than its version."""
    found = filter(Path.is_file, Path(__file__).parent.rglob("*.py"))
    return digest(*map(_read_hash, sorted(found)))


def folder_digest(path: Path, subfolder: str = "") -> str:
    """The weights, configs, tokenizer and code in a model's or an adapter's folder."""
    folders = {path, path / subfolder, path / subfolder / "additional_chat_templates"}
    found = sorted(p for f in folders for p in f.glob("*") if p.suffix in _MODEL_FILES)
    return digest([(os.path.relpath(p, path), file_digest(p)) for p in found if p.is_file()])
