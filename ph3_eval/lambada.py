"""LAMBADA's passages of novels (Paperno et al. 2016), by split."""

from pydantic import BaseModel, Field

from ph3_eval import sources

TEST_PASSAGES = 5000  # the other 153 are dev


class _Passage(BaseModel):
    text: str = Field(pattern=r"\S \S")


def passages(split: str) -> dict[str, str]:
    """Each passage, by its place in the file."""
    every = [(str(i), passage.text) for i, passage in enumerate(sources.LAMBADA.rows(_Passage))]
    return dict(every[TEST_PASSAGES:] if split == "dev" else every[:TEST_PASSAGES])
