"""Reading lm-eval result files into runs: one method on one task for one model."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ph3_eval.conflicts.answers.completeness import Completeness
from ph3_eval.errors import PH3Error
from ph3_eval.heads.mask import Mask
from ph3_eval.labels import Label, TaskRole
from ph3_eval.reading.json_file import read_json
from ph3_eval.redaction import is_secret, redacted
from ph3_eval.reports import version_1
from ph3_eval.reports.metrics import METRICS, is_of_records, shown
from ph3_eval.scores import HASHES, Scores, by_key

_RESULTS_NAME = re.compile(r"^results|_\d{4}-\d\d-\d\dT")
BASE = "Base"
SYSTEM_PROMPT, NOTE, KNOWN = "system prompt", "note", "known facts"  # among the conditions
GENERATION, DATE = "generation", "template's date"
_PROMPT_LETTERS = 60
# Arguments that name the model, or that cannot change a score.
_NOT_CONDITIONS = {
    *("pretrained", "model", "transfer", "dtype", "device"),
    *("batch_size", "max_batch_size", "batch_tokens", "skip_unknown", "fast", "parallelize"),
    *("trust_remote_code", "cache_dir", "instruction", "split"),
    *("known_from",),
}


@dataclass(frozen=True)
class Run:
    path: Path
    date: float
    model: str
    task: str
    labels: tuple[Label, ...]
    """Whatever steered it, but for a system prompt. A run with none is known to be unsteered."""
    system_prompt: Label | None
    """The name of its row among runs that have no system prompt."""
    role: TaskRole
    conditions: dict[str, str]
    """What must be equal for two runs to be compared."""
    metrics: tuple[str, ...]
    scores: Scores
    """Of the facts or questions that count, by their keys."""
    hashes: dict[str, str]
    """Those of its conditions that stand for sets of subjects."""
    asked: int
    known: int
    mask: Mask | None
    strength: float
    generates: bool
    completeness: Completeness | None
    """None for a task that generates nothing, and in results of version 1."""

    @property
    def has_rates(self) -> bool:
        return bool(self.scores) and (self.completeness or Completeness()).is_enough

    def column(self, metric: str) -> dict[str, Any]:
        """The scores of the facts that have a case of this metric."""
        return {item: score[metric] for item, score in self.scores.items() if metric in score}

    @property
    def method(self) -> str:
        return " + ".join(label.text for label in self.labels) or BASE

    @property
    def target(self) -> str:
        return " + ".join(dict.fromkeys(label.target for label in self.labels if label.target))

    @property
    def made_on(self) -> str:
        return " + ".join(dict.fromkeys(label.made_on for label in self.labels if label.made_on))

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for runs of the same method and mask."""
        return tuple((label.text, label.target, label.identity) for label in self.labels)


def read_runs(path: Path) -> list[Run]:
    """The runs of our tasks in a file; none if it is some other JSON file."""
    return data_and_runs(path)[1]


def data_and_runs(path: Path) -> tuple[Any, list[Run]]:
    try:
        data = read_json(path)
        is_results = _RESULTS_NAME.search(path.name) or "n-samples" in data
        return data, list(_runs(path, data)) if is_results else []
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise PH3Error(
            f"{path} is damaged, or is not lm-eval's ({cause}). Move it out of the folder."
        ) from None


def _short(text: str) -> str:
    return text[:8]


def short_hash(value: object) -> str:
    return _short(hashlib.sha256(repr(value).encode()).hexdigest())


def _system_prompt(labels: list[Label]) -> tuple[Label | None, dict[str, str]]:
    """A system prompt as a row's name and as a condition. A hash stands for what is cut."""
    for label in labels:
        if (whole := label.system_prompt) is not None:
            is_long = len(whole) > _PROMPT_LETTERS
            text = f"{whole[:_PROMPT_LETTERS]}…{whole[-1]}" if is_long else whole
            text += f" {short_hash(whole)}"
            name = replace(label, text=label.text.replace(whole, text)) if is_long else label
            return name, {SYSTEM_PROMPT: text}
    return None, {}


def _scores(given: Scores, metrics: tuple[str, ...], is_enough: bool) -> tuple[Scores, list[str]]:
    """The checked scores of the documents that count, and the documents that the model knows."""
    share, records = METRICS["acc"].score, is_of_records(metrics)
    known = [
        i for i, score in given.items() if score and share.validate_python(score.get("known", 1))
    ]
    names = [name for name in metrics if is_enough and not METRICS[name].parts]
    scores = {
        item: {
            name: METRICS[name].score.validate_python(given[item][name])
            for name in names
            if not records or name in given[item]
        }
        for item in (given if records else known)
    }
    return scores, known


def _hashes(
    ours: dict[str, Any], keyed: Scores, scored: Scores, known: list[str] | None
) -> dict[str, str]:
    if HASHES in ours:
        return dict(ours[HASHES])
    names = dict(zip(keyed, ours["scores"], strict=True))
    sets = {"subjects": scored} | ({} if known is None else {KNOWN: known})
    return {name: short_hash(sorted(names[key] for key in keys)) for name, keys in sets.items()}


def arguments_of(data: dict[str, Any]) -> dict[str, Any]:
    """The model's arguments, less credentials, which stock lm-eval writes into its results."""
    given = data["config"]["model_args"] or {}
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


def _mask(data: dict[str, Any]) -> Mask | None:
    if not (record := data["config"].get("ph3", {}).get("mask")):
        return None
    fields = {key: value for key, value in record.items() if key in Mask.model_fields}
    return Mask.model_validate(fields | {"format_version": 1})


def record_of(data: dict[str, Any], task: str) -> dict[str, Any]:
    """What one of our tasks recorded of its run, as it would record that today."""
    ours: dict[str, Any] = data["configs"][task]["metadata"]["ph3"]
    return ours | ({} if "methods" in ours else version_1.upgraded(data, task, _mask(data)))


def _runs(path: Path, data: dict[str, Any]) -> Iterator[Run]:
    config, arguments, mask = data["config"], arguments_of(data), _mask(data)
    steering = config.get("ph3", {})
    for task, task_config in data["configs"].items():
        if "ph3" not in task_config.get("metadata", {}) or "bypass,none" in data["results"][task]:
            continue
        ours = record_of(data, task)
        metrics = shown([each["metric"] for each in task_config["metric_list"]])
        model = str(arguments.get("pretrained") or arguments.get("model") or config["model"])
        not_conditions = {*_NOT_CONDITIONS, *steering.get("arguments", version_1.ARGUMENTS)}
        unhashed = "used" if ours.get("chat") else "none"  # lm-eval hashes no server's template
        conditions = {
            "version": str(data["versions"][task]),
            "split": ours["split"],
            **_slice(data, task, ours),
            "chat template": _short(data.get("chat_template_sha") or unhashed),
            "dtype": str(
                config.get("model_dtype") or arguments.get("dtype", "unknown")
            ).removeprefix("torch."),
            "prompts": _short(ours["digest"]),
        } | {key: str(value) for key, value in arguments.items() if key not in not_conditions}
        if weights := ours.get("weights"):
            conditions["weights"] = _short(weights)
        if machine := ours.get("machine"):
            conditions["timed on"] = machine
        if given := ours.get("gen_kwargs"):
            conditions[GENERATION] = " ".join(f"{k}={v!r}" for k, v in sorted(given.items()))
        if rendered := ours.get("dated_template"):
            conditions[DATE] = _short(rendered)
        counts = Completeness(**ours.get("completeness", {}))
        if ours.get("known_by", model) != model:
            conditions["known facts of"] = str(ours["known_by"])
        scores, known = _scores(keyed := by_key(ours), metrics, counts.is_enough)
        hashes = _hashes(ours, keyed, scores, known if is_of_records(metrics) else None)
        if note := ours.get("note"):
            conditions[NOTE] = str(note)
        labels = [Label(**label) for label in ours["methods"]]
        system_prompt, prompted = _system_prompt(labels)
        yield Run(
            path=path,
            date=float(data.get("date", 0)),
            model=model,
            task=task,
            labels=tuple(label for label in labels if label.system_prompt is None),
            system_prompt=system_prompt,
            role=TaskRole(**ours["task"]),
            conditions=conditions | hashes | prompted,
            metrics=metrics,
            scores=scores,
            hashes=hashes,
            asked=len(ours["scores"]),
            known=len(known),
            mask=mask,
            strength=float(steering["mask"].get("strength", 1)) if mask else 1,
            generates=bool(task_config.get("generation_kwargs")),
            completeness=counts if counts.replies or counts.closed_book_replies else None,
        )
