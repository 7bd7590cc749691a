"""Writing lm-eval's result files, each whole or not at all."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

from lm_eval.loggers import EvaluationTracker
from lm_eval.utils import sanitize_model_name

from ph3_eval import files
from ph3_eval.errors import PH3Error
from ph3_eval.redaction import redacted


def _without_secrets(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """A request's arguments. Its generation settings may hold a server's headers."""
    return tuple(redacted(each) if isinstance(each, dict) else each for each in arguments)


def save(
    tracker: EvaluationTracker, results: dict[str, Any], samples: dict[str, Any] | None, out: Path
) -> Path:
    """Write what `--output_path out` would, and give the path of the results file."""
    folder, name = (out.parent, out.name) if out.suffix == ".json" else (out, "")
    about = tracker.general_config_tracker
    about.model_name = redacted(about.model_name)
    about.model_name_sanitized = sanitize_model_name(about.model_name)
    for sample in chain.from_iterable((samples or {}).values()):
        sample["arguments"] = [_without_secrets(each) for each in sample["arguments"]]
    with files.scratch(folder) as draft:
        tracker.output_path = str(draft / name)
        tracker.save_results_aggregated(results=results, samples=samples)
        for task, task_samples in (samples or {}).items():
            tracker.save_results_samples(task_name=task, samples=task_samples)
        # The tracker only logs a failed write, so read everything back.
        try:
            (summary,), logs = draft.rglob("*.json"), list(draft.rglob("*.jsonl"))
            json.loads(summary.read_bytes())
            lines = sum(log.read_bytes().count(b"\n") for log in logs)
            if lines != sum(map(len, (samples or {}).values())):
                raise ValueError
        except ValueError:
            raise PH3Error(f"Cannot write the results in {folder}. Is the disk full?") from None
        for path in (*logs, summary):  # the summary last: it marks the run as done
            final = folder / path.relative_to(draft)
            final.parent.mkdir(exist_ok=True)
            path.replace(final)
    return final
