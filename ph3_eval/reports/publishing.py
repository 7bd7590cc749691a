"""Copies of results that can be shared: every score, and no text of a task or path of a machine."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from ph3_eval import files
from ph3_eval.errors import PH3Error
from ph3_eval.reading.json_file import read_json
from ph3_eval.redaction import redacted
from ph3_eval.reports.progress import progress
from ph3_eval.reports.runs import Run, arguments_of, data_and_runs, record_of
from ph3_eval.scores import HASHES, by_key, key_of

# Only what is named here is copied, so that nothing new in lm-eval's files can slip out.
_OF_THE_RUN = (
    *("date", "model_name", "chat_template_sha", "total_evaluation_time_seconds"),
    *("results", "groups", "group_subtasks"),
    *("lm_eval_version", "transformers_version", "torch_version", "processor", "gpu"),
)
_BY_TASK = ("versions", "n-samples", "higher_is_better")
_OF_THE_CONFIG = ("model", "limit", "model_dtype", "model_revision", "model_sha", "device", "ph3")
_OF_A_TASK = ("task", "metric_list", "generation_kwargs")
_NAMED_PATH = re.compile(rf"\A{files.PATH_START}.*|(?<=made for ){files.PATH_START}[^,)]*", re.S)
_URL = re.compile(r"\A(\w+://)([^/\s]+)")
_IN_THE_REPORT = {  # torch's report on the machine
    "torch_version": re.compile(r"^PyTorch version: (.+)", re.M),
    "processor": re.compile(r"^Model name:\s+(.+)", re.M),
    "gpu": re.compile(r"^GPU models and configuration:\s+GPU 0: (.+)", re.M),
}


def publish(folder: Path, out: Path) -> int:
    """Copy the results under `folder` to the same places under `out`, and count them."""
    root = folder.parent if folder.is_file() else folder
    if out.resolve().is_relative_to(folder.resolve()):
        raise PH3Error(f"{out} is in {folder}. Give --out a folder outside it.")
    copies: dict[Path, str | bytes] = {}
    with progress(files.find_results(folder), "Reading results", "file") as paths:
        for path in paths:
            data, runs = data_and_runs(path)
            if runs:
                public = json.dumps(_public(data, runs), separators=(",", ":"))
                copies[out / _place(path.relative_to(root), data)] = public
    if not (count := len(copies)):
        raise PH3Error(f"No results of a ph3 task were found in {folder}.")
    for path in filter(Path.exists, copies):
        if not read_json(path).get("published"):
            raise PH3Error(f"{path} is an original, and would be replaced. Choose another --out.")
    for path in folder.glob(f"{files.TUNED}/*.json"):  # so that `compare` can go on from the copy
        copies[out / path.relative_to(root)] = path.read_bytes()
    for path, content in copies.items():
        files.write(path, content)
    return count


def _place(path: Path, data: dict[str, Any]) -> Path:
    """lm-eval names a folder after the model, which may be a path."""
    name, folder = data.get("model_name"), data.get("model_name_sanitized")
    if (public := _without_paths(name)) == name:
        return path
    return Path(*(public if part == folder else part for part in path.parts))


def _only(names: Sequence[str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _public(data: dict[str, Any], runs: Sequence[Run]) -> Any:
    report, tasks = str(data.get("pretty_env_info")), [run.task for run in runs]
    public: dict[str, Any] = {"published": True} | _only(_OF_THE_RUN, data)
    public |= {name: m[1] for name, line in _IN_THE_REPORT.items() if (m := line.search(report))}
    public |= {name: _only(tasks, data[name]) for name in _BY_TASK if name in data}
    public["config"] = _only(_OF_THE_CONFIG, data["config"]) | {"model_args": arguments_of(data)}
    public["configs"] = {}
    for run in runs:
        ours = record_of(data, run.task)
        ours |= {"scores": by_key(ours), HASHES: run.hashes}
        config = redacted(_only(_OF_A_TASK, data["configs"][run.task]))
        public["configs"][run.task] = config | {"metadata": {"ph3": ours}}
    return _without_paths(public)


def _without_paths(value: Any) -> Any:
    """With a hash in place of each path's folders and each URL's host, so that two stay apart."""
    if isinstance(value, dict):
        return {key: _without_paths(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    if not isinstance(value, str):
        return value
    value = _URL.sub(lambda url: url[1] + _host(url[2]), value)
    return _NAMED_PATH.sub(lambda path: _last_part(path[0]), value)


def _last_part(path: str) -> str:
    return f"{PureWindowsPath(path).name}-{key_of(path)[:6]}"  # it splits at either slash


def _host(name: str) -> str:
    """A copy's is kept, so that publishing it again changes nothing."""
    return name if name.endswith(".invalid") else f"{key_of(name)[:6]}.invalid"
