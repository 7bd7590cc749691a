"""Labels for results of version 1, which recorded settings and left the naming to the reader."""

from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any

from ph3_eval.files import TASKS
from ph3_eval.heads.mask import Mask
from ph3_eval.labels import LAST, Label, TaskRole
from ph3_eval.reading.yaml_file import read_task_yaml

ARGUMENTS = ("mask", "k", "strength", "decoding", "alpha")  # those that chose a method
STEERED = "the steered model"  # whose known facts an export had, if it was given none
# The methods of that release, in its order, with the task that each was made on by default.
_METHODS = {
    "prompt": ("Prompt", None),
    "cad": ("CAD", None),
    "adacad": ("AdaCAD", None),
    "random": ("Random", "ph3_world_capital"),
    "gradient": ("Gradient", "ph3_world_capital"),
    "ph3": ("PH3", "ph3_world_capital"),
    "juice": ("JuICE", "ph3_conflicts"),
    "gates": ("Gates", "ph3_conflicts"),
}


def upgraded(data: dict[str, Any], task: str, mask: Mask | None) -> dict[str, Any]:
    """What a task would record of this run today, beyond what it did."""
    config, steering = data["configs"][task], data["config"].get("ph3", {})
    ours = config["metadata"]["ph3"]
    labels = [Label("Exported mask")] * bool(ours.get("exported"))
    if mask:
        labels.append(_mask_label(mask, steering["mask"], bool(data.get("chat_template_sha"))))
    if decoding := steering.get("decoding"):
        alpha = steering["alpha"]
        labels.append(_label(decoding, "context", [] if alpha is None else [f"alpha={alpha:g}"]))
    if ours["instruction"]:
        labels.append(_label("prompt", ours["instruction"], []))
    if system := (data.get("system_instruction") or "") + config.get("description", ""):
        labels.append(Label.of_system_prompt(system))
    return {"methods": list(map(asdict, labels)), "task": _role(task)}


def _label(method: str, target: str, notes: list[str], **more: Any) -> Label:
    text = _METHODS[method][0] if method in _METHODS else method[0].upper() + method[1:]
    order = list(_METHODS).index(method) + 1 if method in _METHODS else LAST
    return Label(f"{text} ({', '.join(notes)})" if notes else text, target, order, **more)


def _mask_label(mask: Mask, record: dict[str, Any], chat: bool) -> Label:
    notes = [f"k={mask.k:g}"] if mask.k is not None else []
    if (strength := record.get("strength", 1)) != 1:
        notes.append(f"strength={strength:g}")
    name = record["name"] or mask.sha256[:8]
    if name.endswith(".json") or not mask.method:
        notes.append(Path(name).name)
    notes += (f"transferred: {way}" for way in mask.check_chat(chat, transfer=True))
    method, made_on = mask.method or "mask", (mask.recipe or {}).get("task")
    if made_on and made_on != _METHODS.get(method, (None, None))[1]:
        notes.append(f"made on {made_on}")
    return _label(method, mask.target or "", notes, made_on=made_on, identity=mask.sha256, k=mask.k)


@cache
def _role(task: str) -> dict[str, Any]:
    """As the built-in task of that name declares it today."""
    path = next((each for each in TASKS.glob("*.yaml") if each.stem == task), None)
    config = read_task_yaml(path) if path else {}
    return {each.name: config[each.name] for each in fields(TaskRole) if each.name in config}
