"""Where the package's data lives, and how files are written."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from ph3_eval.errors import PH3Error, unknown_name

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
TASKS = _DATA / "tasks"
SHIPPED_MASKS = _DATA / "head_masks"
EXPORTED_MASK = "ph3_mask.json"  # in an exported model's folder
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"  # PEFT's
ExportForm = Literal["adapter", "ia3", "checkpoint"]
FigureFormat = Literal["pdf", "svg", "png"]
ReportFormat = Literal["markdown", "csv", "latex", "html", FigureFormat]
PATH_START = r"(?:\.\.?|~[\w-]*|[A-Za-z]:)?[/\\]"  # how a path begins, and no name on the Hub does
TUNED = ".dev"  # among results, the folder for what tuning has found
# lm-eval's folder for ./model starts with a dot too.
_NOT_FINAL = re.compile(rf"\{TUNED}|\.draft-.*")


def built_in_data(name: str, suffix: str) -> Path:
    names = sorted(path.stem for path in (TASKS / "facts").glob(f"*{suffix}"))
    if name not in names:
        raise unknown_name("built-in data file", name, names)
    return TASKS / "facts" / f"{name}{suffix}"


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


def check_new_folder(folder: Path) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise PH3Error(f"{folder} exists, and is never overwritten. Give --out a new folder.")
    check_folder(folder.resolve().parent)


def find_results(folder: Path) -> list[Path]:
    """The JSON files under `folder`, less drafts and dev runs; or the one file that it names."""
    if not folder.exists():
        raise PH3Error(f"{folder} does not exist. Give the folder that holds the results.")
    found = [folder] if folder.is_file() else sorted(filter(Path.is_file, folder.rglob("*.json")))
    return [p for p in found if not any(map(_NOT_FINAL.fullmatch, p.relative_to(folder).parts))]


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A hidden folder for drafts, from which a file can be moved into `folder` in one step."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
        yield Path(drafts)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft that becomes `folder` if the block ends well. It replaces only an empty folder."""
    with scratch(folder.resolve().parent) as drafts:
        (drafts / "draft").mkdir()
        yield drafts / "draft"
        (drafts / "draft").rename(folder.resolve())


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
