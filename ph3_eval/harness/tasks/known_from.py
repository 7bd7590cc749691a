"""Known facts taken from an earlier run, for a model that cannot answer unsteered."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ph3_eval.errors import PH3Error
from ph3_eval.files import find_results
from ph3_eval.reading.json_file import read_json
from ph3_eval.scores import by_key


@dataclass(frozen=True)
class EarlierRun:
    path: Path
    model: str
    weights: str | None
    chat: bool
    known: dict[str, bool]
    """By each subject's key."""


def earlier_runs(source: Path, task: str, digest: str) -> list[EarlierRun]:
    """The runs, in a results file or folder, that had this task's very documents and prompts."""
    runs = []
    for path in find_results(source):
        try:
            data = read_json(path)
            configs = data.get("configs", {}) if isinstance(data, dict) else {}
            ours = configs.get(task, {}).get("metadata", {}).get("ph3", {})
            if ours.get("digest") == digest:
                runs.append(_earlier_run(path, data, ours))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise PH3Error(f"known_from: {path} is damaged, or is not lm-eval's results.") from None
    if not runs:
        raise PH3Error(
            f"known_from: {source} holds no run of {task} by an unsteered model, with this version "
            "and split. Run the task on the original model with --output_path, and give that path."
        )
    return runs


def _earlier_run(path: Path, data: dict[str, Any], ours: dict[str, Any]) -> EarlierRun:
    known = {item: bool(score["known"]) for item, score in by_key(ours).items()}
    model = ours.get("known_by") or data.get("model_name") or data["config"]["model"]
    chat = bool(data.get("chat_template_sha") or ours.get("chat"))
    return EarlierRun(path, str(model), ours.get("weights"), chat, known)


def of_model(runs: list[EarlierRun], weights: str) -> list[EarlierRun]:
    """The runs of the model that an export was made from. A server's cannot be told apart."""
    if own := [run for run in runs if run.weights in (None, weights)]:
        return own
    raise PH3Error(
        f"known_from: {runs[0].path} is a run of {runs[0].model}, and this export was made from "
        "other files. Give a run of the original or, if it is the same model, add transfer=True "
        "to --metadata."
    )


def agreed(runs: list[EarlierRun], chat: bool) -> EarlierRun:
    """The longest of the runs that match the chat setting, which must all agree."""
    alike = [run for run in runs if run.chat == chat]
    if not alike:
        raise PH3Error(
            f"known_from: {runs[0].path} was made {'without' if chat else 'with'} a chat template, "
            "and this run is not. Use --apply_chat_template in both or in neither."
        )
    longest = max(alike, key=lambda run: len(run.known))
    for run in alike:
        if any(longest.known.get(item, known) != known for item, known in run.known.items()):
            raise PH3Error(
                f"known_from: {longest.path} and {run.path} differ in their known facts. "
                "Give one model's results."
            )
    return longest
