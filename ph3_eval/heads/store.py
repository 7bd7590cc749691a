"""Stored masks: the ones that users make, then the ones that ship, found by name and weights."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_data_path

from ph3_eval.files import SHIPPED_MASKS
from ph3_eval.heads.identity import same_weights, share_found
from ph3_eval.heads.mask import Mask, ModelIdentity, read_description


def user_folder() -> Path:
    return Path(os.environ.get("PH3_MASK_DIR") or user_data_path("ph3-eval") / "masks")


def _stored(folder: Path, name: str) -> Iterator[tuple[Path, Mask, ModelIdentity]]:
    for path in sorted(folder.glob(f"*/{name}.json")):
        if (mask := read_description(path)).model:
            yield path, mask, mask.model


def find(
    name: str, model: ModelIdentity, transfer: bool = False, chat: bool | None = None
) -> Path | None:
    """The mask stored for these weights or, with `transfer`, for most of them.

    One that was made with this use of the chat template comes before one that was not.
    """
    stored = [*_stored(user_folder(), name), *_stored(SHIPPED_MASKS, name)]
    stored.sort(key=lambda each: each[1].chat != bool(chat))
    found = [path for path, _, identity in stored if same_weights(identity, model)]
    if transfer:
        found += [path for path, _, identity in stored if share_found(identity, model) > 0.5]
    return found[0] if found else None


def _for_this_use(folder: Path, name: str, model: ModelIdentity, chat: bool) -> Path | None:
    stored = _stored(folder, name)
    return next((p for p, m, i in stored if bool(m.chat) == chat and same_weights(i, model)), None)


def replaces_shipped(path: Path, name: str, model: ModelIdentity) -> bool:
    shipped = _for_this_use(SHIPPED_MASKS, name, model, bool(read_description(path).chat))
    return shipped is not None and shipped.read_bytes() != path.read_bytes()


def destination(name: str, model: ModelIdentity, chat: bool = False) -> Path:
    """Where a user's mask goes: over their earlier one for this use, if there is one."""
    if earlier := _for_this_use(user_folder(), name, model, chat):
        return earlier
    label = re.sub(r"[^\w-]+", "-", Path(model.name).name) or model.model_type
    digest = hashlib.sha256(model.weight_samples.encode()).hexdigest()[:8]
    folder = user_folder() / f"{label}-{digest}{'-chat' * chat}"
    taken = (folder / f"{name}.json").exists()  # by a mask for the other use
    return folder.with_name(folder.name + "-2" * taken) / f"{name}.json"
