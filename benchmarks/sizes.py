"""How much work each part does."""

from dataclasses import dataclass

GPT2, SMOL, LARGE = (
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-360M",
    "HuggingFaceTB/SmolLM2-1.7B",
)


@dataclass(frozen=True)
class Size:
    repeats: int = 3
    facts: int = 16
    """From each of the five conflict tasks, with four requests for each fact."""
    passages: int = 12
    compared_facts: int = 4
    mask_flags: tuple[str, ...] = ()
    pairs: int = 200
    steps: int = 12
    results: int = 1000


QUICK = Size(1, 1, 1, 1, ("--dev-prompts", "2"), 2, 2, 10)
