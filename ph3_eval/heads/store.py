"""Stored masks: the ones that users make, then the ones that ship, found by name and weights."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_data_path

from ph3_eval.files import SHIPPED_MASKS
from ph3_eval.heads.identity import same_weights, share_found
from ph3_eval.heads.mask import ModelIdentity, load_mask
from ph3_eval.heads.names import NAMES, mask_name


def user_folder() -> Path:
    return Path(os.environ.get("PH3_MASK_DIR") or user_data_path("ph3-eval") / "masks")


def _stored(folder: Path, name: str) -> Iterator[tuple[Path, ModelIdentity]]:
    for path in sorted(folder.glob(f"*/{mask_name(*NAMES[name])}.json")):
        if identity := load_mask(path).model:
            yield path, identity


def find(name: str, model: ModelIdentity, transfer: bool = False) -> Path | None:
    """The mask stored for these weights or, with `transfer`, for most of them."""
    stored = [*_stored(user_folder(), name), *_stored(SHIPPED_MASKS, name)]
    found = [path for path, identity in stored if same_weights(identity, model)]
    if transfer:
        found += [path for path, identity in stored if share_found(identity, model) > 0.5]
    return found[0] if found else None


def destination(name: str, model: ModelIdentity) -> Path:
    """Where a user's mask goes: over their earlier one for these weights, if there is one."""
    for path, identity in _stored(user_folder(), name):
        if same_weights(identity, model):
            return path
    label = re.sub(r"[^\w-]+", "-", Path(model.name).name) or model.model_type
    digest = hashlib.sha256(model.weight_samples.encode()).hexdigest()[:8]
    return user_folder() / f"{label}-{digest}" / f"{name}.json"


def command(name: str, model: str, model_args: str = "") -> str:
    """The command that makes a stored mask."""
    method, target = NAMES[name]
    parts = ["ph3-eval", "mask", model or "MODEL", "--target", target]
    parts += ["--method", method] * (method != "ph3")
    parts += ["--model-args", model_args] * bool(model_args)
    return shlex.join(parts)
