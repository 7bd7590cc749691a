"""The small files of the model that is being exported.

They are copied, not saved afresh: transformers 5 writes configs and tokenizers that other software
misreads. transformers 4, for one, finds no `rope_theta` in them and takes 10000.
"""

import json
import logging
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from transformers.utils import cached_file

logger = logging.getLogger(__name__)

_MODEL = ("config.json", "generation_config.json", "*processor_config.json", "LICENSE*", "NOTICE*")
_TOKENIZER = (
    *("tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt"),
    *("*.model", "tokenizer.model.v*", "*.tiktoken", "tekken.json"),
    *("chat_template.*", "additional_chat_templates/*.jinja"),
)


@dataclass(frozen=True)
class Origin:
    name: str
    """A folder, or a name on the hub."""
    where: dict[str, Any]
    """Arguments of `from_pretrained`, such as `revision`. They may hold a token."""

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_dir()

    @property
    def subfolder(self) -> str:
        return str(self.where.get("subfolder") or "")

    @property
    def revision(self) -> str | None:
        """The one that was asked for or, since `main` moves, the commit that it stood for."""
        if (revision := str(self.where["revision"])) != "main":
            return revision
        return None if self.is_local else self._root().name

    def _root(self) -> Path:
        """The model's folder, or its snapshot in the hub's cache."""
        if self.is_local:
            return Path(self.name)
        for name in (self.where.get("gguf_file") or "config.json", "tokenizer_config.json"):
            if path := cached_file(self.name, name, subfolder=self.subfolder, **self._hub()):
                return Path(path).parents[len(Path(self.subfolder).parts)]
        raise FileNotFoundError(f"{self.name} has no config")

    def _hub(self) -> dict[str, Any]:
        return {key: self.where.get(key) for key in ("revision", "token", "cache_dir")}

    def copy(self, patterns: Iterable[str], folder: Path) -> None:
        """Copy the files that match, and the source's own code if it was allowed to run."""
        places = [(self.subfolder, pattern) for pattern in patterns]
        if self.where["trust_remote_code"]:
            places += [("", "*.py"), (self.subfolder, "*.py")]
        if not self.is_local:
            wanted = [Path(*place).as_posix() for place in places]
            try:
                snapshot_download(self.name, allow_patterns=wanted, **self._hub())
            except OSError:
                logger.warning("%s cannot be listed, so only cached files are copied.", self.name)
        root = self._root()
        for part, pattern in places:
            for path in filter(Path.is_file, (root / part).glob(pattern)):
                copy = folder / path.relative_to(root / part)
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(path, copy)


def copy_model_files(source: Origin, folder: Path) -> None:
    (folder / "generation_config.json").unlink(missing_ok=True)  # the source may have none
    source.copy(_MODEL, folder)


def copy_tokenizer_files(source: Origin, vocabularies: Iterable[str], folder: Path) -> None:
    source.copy([*_TOKENIZER, *vocabularies], folder)


def edit_config(path: Path, dtype: str | None) -> None:
    """Rewrite a copied config only where it is untrue of the new weights."""

    def with_dtype(part: dict[str, Any]) -> dict[str, Any]:
        return part | {key: dtype for key in ("dtype", "torch_dtype") if dtype and part.get(key)}

    text = path.read_bytes()
    config = json.loads(text, object_hook=with_dtype)
    if dtype and not (config.get("dtype") or config.get("torch_dtype")):
        config["torch_dtype"] = dtype  # the name that every release reads
    config.pop("transformers_weights", None)  # it names the source's own file of weights
    if config != json.loads(text):
        path.write_text(json.dumps(config, indent=2) + "\n")
