"""The public data, from `PH3_DATA_DIR` or else downloaded."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TypeVar

import pooch
from datasets import load_dataset
from platformdirs import user_cache_path
from pyarrow import parquet
from pydantic import BaseModel, ValidationError

from ph3_eval.errors import PH3Error, describe
from ph3_eval.reading.json_file import parse_json, read_json
from ph3_eval.reading.plain import check_tree
from ph3_eval.reading.rows import reading

Row = TypeVar("Row", bound=BaseModel)


def _own_copy(name: str) -> Path | None:
    folder = os.environ.get("PH3_DATA_DIR")
    return path if folder and (path := Path(folder).expanduser() / name).is_file() else None


@dataclass(frozen=True)
class PublicFile:
    url: str
    checksum: str
    checksum_name: ClassVar[str] = "SHA-256"

    def _is_intact(self, path: Path) -> bool:
        return bool(pooch.file_hash(str(path)) == self.checksum)

    def _download(self, name: str, cache: Path) -> Path:
        """Raises `ValueError`, and keeps nothing, if the checksum is wrong."""
        return Path(pooch.retrieve(self.url, self.checksum, name, cache, progressbar=True))

    def fetch(self) -> Path:
        """The file from `PH3_DATA_DIR` or the cache, downloaded if it is in neither."""
        name = self.url.rpartition("/")[2]
        if path := _own_copy(name):
            if not self._is_intact(path):
                raise PH3Error(
                    f"{path} is damaged or is another file: its {self.checksum_name} is not "
                    f"{self.checksum}. Replace it with {self.url}."
                )
            return path
        cache = user_cache_path("ph3-eval")
        try:
            return self._download(name, cache)
        except (OSError, ValueError) as error:
            is_wrong = type(error) is ValueError
            cause = f"its {self.checksum_name} is wrong" if is_wrong else type(error).__name__
            folder = os.environ.get("PH3_DATA_DIR") or cache
            raise PH3Error(
                f"Cannot download {self.url} ({cause}). Get it by other means and put it in "
                f"{folder}, or in any folder that PH3_DATA_DIR names."
            ) from None

    def rows(self, row: type[Row]) -> list[Row]:
        """Those of a file that is one JSON array."""
        path = self.fetch()
        with reading("rows", path):
            try:
                return list(map(row.model_validate, read_json(path)))
            except ValidationError as error:
                raise PH3Error(describe(error)) from None


class GitFile(PublicFile):
    """A file that is pinned by the id that `git hash-object` gives it."""

    checksum_name = "git blob id"

    def _is_intact(self, path: Path) -> bool:
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == self.checksum

    def _download(self, name: str, cache: Path) -> Path:
        path = cache / name
        if path.is_file() and not self._is_intact(path):
            path.unlink()
        if not self._is_intact(Path(pooch.retrieve(self.url, None, name, cache, progressbar=True))):
            path.unlink()
            raise ValueError(name)
        return path


@dataclass(frozen=True)
class HubSplit:
    dataset: str
    split: str
    file: str
    """The name of a copy in `PH3_DATA_DIR`, as Parquet or JSON Lines."""

    def rows(self, row: type[Row]) -> list[Row]:
        path = _own_copy(self.file)
        try:
            if path is None:
                records = load_dataset(self.dataset, split=self.split).to_list()
            elif path.suffix == ".parquet":
                records = parquet.read_table(path).to_pylist()
            else:
                records = list(map(parse_json, filter(bytes.strip, path.read_bytes().splitlines())))
                check_tree(records)
            return list(map(row.model_validate, records))
        except (OSError, ValueError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else error
            raise PH3Error(
                f"Cannot read {path or self.dataset} ({cause}). Save the {self.split} split of the "
                f"Hugging Face set {self.dataset} as {self.file}, in a folder that PH3_DATA_DIR "
                "names."
            ) from None


NQ_ORACLE = PublicFile(
    "https://raw.githubusercontent.com/nelson-liu/lost-in-the-middle/"
    "29b8a6d042ce29abccee3db1a73171a107d7e6af/qa_data/nq-open-oracle.jsonl.gz",
    "6a7f72b846f663a133ef952244e5a4e43f06bcf190afe34e8fbe687ce0d1653e",
)
NQ_SWAP = HubSplit("pminervini/NQ-Swap", "dev", "nq-swap-dev.parquet")
LAMBADA = HubSplit("EleutherAI/lambada_openai", "test", "lambada_test.jsonl")
_MEMOTRAP = (
    "https://raw.githubusercontent.com/liujch1998/memo-trap/"
    "d87b26abf4402b76d167d1326798d21d7ea2127e/data"
)
MEMOTRAP = [
    PublicFile(
        f"{_MEMOTRAP}/1-proverb-ending.csv",
        "e6d1b4e6ec6bc90c22afb9138bafbdf276fbe252be705d44ff16fdb44d50bae7",
    ),
    PublicFile(
        f"{_MEMOTRAP}/2-proverb-translation.csv",
        "2f78d1d18d80d839a36eaaa0143f7aacb73a827c2422d21a7ddf0c60400d5033",
    ),
    PublicFile(
        f"{_MEMOTRAP}/4-history-of-science-qa.csv",
        "32144d7411aff7558ac8c64ba676e407e3e2931dea03f4154a521b373f5f962b",
    ),
]
COUNTERFACT = PublicFile(
    "https://raw.githubusercontent.com/francescortu/comp-mech/"
    "b66a3564381f944fd0718184189673a92589ce58/data/full_data_sampled_gpt2_with_subjects.json",
    "26f04c8cebfb081b064d871a129b2f964cc8ec9178c36c8d4309332a6bdcf8b8",
)
_CONFIQA = (
    "https://raw.githubusercontent.com/byronBBL/Context-DPO/"
    "557dadeeb9f47407890a5626128ca99907770b22/ConFiQA"
)
CONFIQA = {
    "QA": GitFile(f"{_CONFIQA}/ConFiQA-QA.json", "5a2d94706591976916475153503becc0d3e25a4c"),
    "MR": GitFile(f"{_CONFIQA}/ConFiQA-MR.json", "23906a055a7d6fb9cf9916810821ce720337ac37"),
    "MC": GitFile(f"{_CONFIQA}/ConFiQA-MC.json", "f050b533086c411280ed83f0fc7cc93669cbe112"),
}
