"""Getting the public file of questions and gold passages."""

import os
from dataclasses import dataclass
from pathlib import Path

import pooch
from platformdirs import user_cache_path

from ph3_eval.errors import PH3Error


@dataclass(frozen=True)
class PublicFile:
    url: str
    sha256: str

    def fetch(self) -> Path:
        """The file from `PH3_DATA_DIR` or the cache, downloaded if it is in neither."""
        name = self.url.rpartition("/")[2]
        own = os.environ.get("PH3_DATA_DIR")
        if own and (path := Path(own).expanduser() / name).is_file():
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
            raise PH3Error(
                f"Cannot download {self.url} ({cause}). Get it by other means and put it in "
                f"{own or cache}, or in any folder that PH3_DATA_DIR names."
            ) from None


NQ_ORACLE = PublicFile(
    "https://raw.githubusercontent.com/nelson-liu/lost-in-the-middle/"
    "29b8a6d042ce29abccee3db1a73171a107d7e6af/qa_data/nq-open-oracle.jsonl.gz",
    "6a7f72b846f663a133ef952244e5a4e43f06bcf190afe34e8fbe687ce0d1653e",
)
