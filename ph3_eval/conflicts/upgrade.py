"""Bringing a task file that an earlier release wrote up to today's way of reading answers."""

from typing import Any

# Of the rules by which answers are read. A task file holds only the version that it was made at.
READER_VERSION = 3
_END_OF_TEXT = "<|endoftext|>"
_NEW_METRICS = ("unfinished", "unfinished_closed_book")


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """A conflict task's configuration. What the user has changed in it stays."""
    listed = [each["metric"] for each in config.get("metric_list") or ()]
    if set(_NEW_METRICS) <= set(listed):
        return config
    settings = dict(config.get("generation_kwargs") or {})
    stops = settings.get("until", [])
    stops = [stops] if isinstance(stops, str) else stops
    settings["until"] = [stop for stop in stops if stop not in ("Q:", "Question:")] or [
        _END_OF_TEXT
    ]
    settings.setdefault("max_gen_toks", 24)
    if settings.get("repetition_penalty") == 1:
        del settings["repetition_penalty"]
    added = [
        {"metric": name, "aggregation": "mean", "higher_is_better": False}
        for name in _NEW_METRICS
        if name not in listed
    ]
    metadata = config.get("metadata") or {}
    version = metadata.get("version", 1)
    return config | {
        "generation_kwargs": settings,
        "metric_list": [*(config.get("metric_list") or ()), *added],
        "metadata": metadata
        | {"version": READER_VERSION if version == 1 else f"{version}+{READER_VERSION}"},
    }
