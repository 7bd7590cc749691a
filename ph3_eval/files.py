"""Where the package's data lives, and how files are written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ph3_eval.errors import PH3Error

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
TASKS = _DATA / "tasks"
SHIPPED_MASKS = _DATA / "head_masks"


def check_folder(folder: Path) -> None:
    """Fail now, not after the work, if files cannot be made in `folder`."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise PH3Error(
            f"Cannot write in {folder}: {error.strerror}. Choose another folder."
        ) from None


def check_new(*paths: Path, force: bool) -> None:
    """Fail if a file cannot be written, or would replace one without `force`."""
    for path in paths:
        check_folder(path.parent)
        if path.is_dir():
            raise PH3Error(f"{path} is a folder. Give --out the name of a file.")
        if path.exists() and not force:
            raise PH3Error(f"{path} exists. Pass --force to replace it, or choose another --out.")


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A hidden folder for drafts, from which a file can be moved into `folder` in one step."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
        yield Path(drafts)


def write(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    try:
        with scratch(path.parent) as drafts:
            with (drafts / "draft").open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            (drafts / "draft").replace(path)
    except OSError as error:
        raise PH3Error(f"Cannot write {path}: {error.strerror}.") from None
