"""Reading lm-eval result files into runs: one method on one task for one model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ph3_eval.conflicts.completeness import Completeness
from ph3_eval.errors import PH3Error
from ph3_eval.heads.mask import Mask
from ph3_eval.reading.json_file import read_json
from ph3_eval.redaction import is_secret, redacted
from ph3_eval.reports.metrics import METRICS, shown
from ph3_eval.search.settings import default_task

Scores = dict[str, dict[str, Any]]  # by subject or question, then by metric

_RESULTS_NAME = re.compile(r"^results|_\d{4}-\d\d-\d\dT")
_METHOD_NAMES = {"ph3": "PH3", "juice": "JuICE"}
# Arguments that name the model or the method, or that cannot change a score.
_NOT_CONDITIONS = {
    *("pretrained", "model", "mask", "k", "transfer", "decoding", "alpha", "dtype", "device"),
    *("batch_size", "max_batch_size", "batch_tokens", "skip_unknown", "fast", "parallelize"),
    *("trust_remote_code", "cache_dir", "instruction", "split"),
    *("strength", "known_from"),
}


@dataclass(frozen=True)
class Run:
    path: Path
    date: float
    model: str
    task: str
    method: str
    target: str
    """What the method steers towards; empty for Base."""
    conditions: dict[str, str]
    """What must be equal for two runs to be compared."""
    metrics: tuple[str, ...]
    scores: Scores
    """Of the facts or questions that count."""
    asked: int
    mask: Mask | None
    completeness: Completeness | None
    """None for a task that generates nothing, and in results of version 1."""

    @property
    def has_rates(self) -> bool:
        return bool(self.scores) and (self.completeness or Completeness()).is_enough

    @property
    def identity(self) -> tuple[str, str, str]:
        """Equal for runs of the same method and mask."""
        return self.method, self.target, self.mask.sha256 if self.mask else ""


def read_runs(path: Path) -> list[Run]:
    """The runs of our tasks in a file; none if it is some other JSON file."""
    try:
        data = read_json(path)
        if not _RESULTS_NAME.search(path.name) and "n-samples" not in data:
            return []
        return list(_runs(path, data))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise PH3Error(
            f"{path} is damaged, or is not lm-eval's ({cause}). Move it out of the folder."
        ) from None


def _short(text: str) -> str:
    return text[:8]


def _arguments(given: str | dict[str, Any]) -> dict[str, Any]:
    """The model's arguments, less credentials, which stock lm-eval writes into its results."""
    if isinstance(given, str):  # a comma inside a value does not begin another argument
        given = dict(p.strip().partition("=")[::2] for p in re.split(r",(?=\s*\w+=)", given))
    return {key: redacted(value) for key, value in given.items() if not is_secret(key)}


def _slice(data: dict[str, Any], task: str, ours: dict[str, Any]) -> dict[str, str]:
    """The conditions that say which of a task's documents were used."""
    limit, whole = data["config"]["limit"], data.get("n-samples", {}).get(task, {}).get("original")
    conditions = {"limit": f"{limit:g}" if limit else "none"}
    if not limit and whole and len(ours["scores"]) < whole:
        conditions["slice"] = f"of {len(ours['scores'])} in {whole} by --samples"
    return conditions


def _runs(path: Path, data: dict[str, Any]) -> Iterator[Run]:
    config = data["config"]
    arguments = _arguments(config["model_args"] or {})
    steering = config.get("ph3", {})
    mask = steering.get("mask") and Mask.model_validate(
        {key: value for key, value in steering["mask"].items() if key in Mask.model_fields}
        | {"format_version": 1}
    )
    for task, task_config in data["configs"].items():
        ours = task_config.get("metadata", {}).get("ph3")
        if ours is None or "bypass,none" in data["results"][task]:
            continue
        scores = ours["scores"]
        metrics = shown([each["metric"] for each in task_config["metric_list"]])
        model = str(arguments.get("pretrained") or arguments.get("model") or config["model"])
        system = (data.get("system_instruction") or "") + task_config.get("description", "")
        conditions = {
            "version": str(data["versions"][task]),
            "split": ours["split"],
            **_slice(data, task, ours),
            "chat template": _short(data.get("chat_template_sha") or "none"),
            "dtype": str(
                config.get("model_dtype") or arguments.get("dtype", "unknown")
            ).removeprefix("torch."),
            "prompts": _short(ours["digest"]),
        } | {key: str(value) for key, value in arguments.items() if key not in _NOT_CONDITIONS}
        if weights := ours.get("weights"):
            conditions["weights"] = _short(weights)
        if machine := ours.get("machine"):
            conditions["timed on"] = machine
        counts = Completeness(**ours.get("completeness", {}))
        if ours.get("known_by", model) != model:
            conditions["known facts of"] = str(ours["known_by"])
        chat = bool(data.get("chat_template_sha"))
        method, target = _method(steering, mask, ours["instruction"], system, chat)
        if ours.get("exported"):
            notes = "".join(f" (transferred: {note})" for note in ours.get("transfers", ()))
            method = f"Exported mask{notes}" + f" + {method}" * (method != "Base")
        yield Run(
            path=path,
            date=float(data.get("date", 0)),
            model=model,
            task=task,
            method=method,
            target=target,
            conditions=conditions,
            metrics=metrics,
            scores={
                item: {
                    name: METRICS[name].score.validate_python(score[name])
                    for name in metrics
                    if counts.is_enough
                }
                for item, score in scores.items()
                if score and METRICS["acc"].score.validate_python(score.get("known", 1))
            },
            asked=len(scores),
            mask=mask,
            completeness=counts if counts.replies or counts.closed_book_replies else None,
        )


def _method(
    steering: dict[str, Any], mask: Mask | None, instruction: str | None, system: str, chat: bool
) -> tuple[str, str]:
    """A method's name, and what it steers towards."""
    parts: list[tuple[str, str]] = []
    if mask:
        notes = [f"k={mask.k:g}"] if mask.k is not None else []
        if (strength := steering["mask"].get("strength", 1)) != 1:
            notes.append(f"strength={strength:g}")
        name = steering["mask"]["name"] or _short(mask.sha256)
        if name.endswith(".json") or not mask.method:
            notes.append(Path(name).name)
        recipe, usual = mask.recipe or {}, default_task(mask.method)
        if recipe.get("task", usual) != usual:
            notes.append(f"made on {recipe['task']}")
        notes += ["own mask"] * bool(steering["mask"].get("replaces_shipped"))
        transfers = steering["mask"].get("transfers", mask.check_chat(chat, transfer=True))
        notes += (f"transferred: {each}" for each in transfers)
        method = mask.method or "mask"
        method = _METHOD_NAMES.get(method, method[0].upper() + method[1:])
        parts.append((f"{method} ({', '.join(notes)})" if notes else method, mask.target or ""))
    if decoding := steering.get("decoding"):
        name = f"CAD (alpha={steering['alpha']:g})" if decoding == "cad" else "AdaCAD"
        parts.append((name, "context"))
    if instruction:
        parts.append(("Prompt", instruction))
    if system:
        parts.append((f"System prompt {system!r}", ""))
    targets = dict.fromkeys(target for _, target in parts if target)
    return " + ".join(name for name, _ in parts) or "Base", " + ".join(targets)
