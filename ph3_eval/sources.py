"""The public data, from `PH3_DATA_DIR` or else downloaded."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pooch
from datasets import load_dataset
from platformdirs import user_cache_path
from pyarrow import parquet
from pydantic import BaseModel, ValidationError

from ph3_eval.errors import PH3Error, describe
from ph3_eval.reading.json_file import parse_json
from ph3_eval.reading.plain import check_tree

Row = TypeVar("Row", bound=BaseModel)


def _own_copy(name: str) -> Path | None:
    folder = os.environ.get("PH3_DATA_DIR")
    return path if folder and (path := Path(folder).expanduser() / name).is_file() else None


@dataclass(frozen=True)
class PublicFile:
    url: str
    sha256: str

    def fetch(self) -> Path:
        """The file from `PH3_DATA_DIR` or the cache, downloaded if it is in neither."""
        name = self.url.rpartition("/")[2]
        if path := _own_copy(name):
            if pooch.file_hash(str(path)) != self.sha256:
                raise PH3Error(
                    f"{path} is damaged or is another file: its SHA-256 is not {self.sha256}. "
                    f"Replace it with {self.url}."
                )
            return path
        cache = user_cache_path("ph3-eval")
        try:
            return Path(pooch.retrieve(self.url, self.sha256, name, cache, progressbar=True))
        except (OSError, ValueError) as error:
            cause = "its SHA-256 is wrong" if type(error) is ValueError else type(error).__name__
            folder = os.environ.get("PH3_DATA_DIR") or cache
            raise PH3Error(
                f"Cannot download {self.url} ({cause}). Get it by other means and put it in "
                f"{folder}, or in any folder that PH3_DATA_DIR names."
            ) from None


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
