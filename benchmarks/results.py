"""Many result files, made from a real one of release 0.2.0 so that both releases read them."""

import json
import random
from pathlib import Path
from typing import Any

from benchmarks.processes import ROOT
from ph3_eval.heads.mask import Mask, load_mask

_REAL = ROOT / "tests/data/released/results/results_7.json"
_MASKS = (
    "memory",
    "context",
    "gradient-memory",
    "gradient-context",
    "gates-memory",
    "gates-context",
)
_METHODS: list[dict[str, Any]] = [
    {},
    {"instruction": "memory"},
    {"instruction": "context"},
    {"decoding": "cad", "alpha": 1},
    *({"mask": name} for name in _MASKS),
]
_SUBJECTS = 100


def _varied(mask: Mask, name: str, rng: random.Random) -> dict[str, Any]:
    """Real models never share a mask, so each gets scores of its own."""
    scores = [[round(s * rng.uniform(0.5, 1.5), 6) for s in row] for row in mask.scores or ()]
    record = mask.model_dump(mode="json", exclude={"model", "format_version", "data", "scale"})
    return record | {"name": name, "sha256": mask.sha256, "scores": scores}


def _scores(rng: random.Random) -> dict[str, dict[str, float]]:
    weights = rng.random(), rng.random(), 0.1
    answers = (rng.choices(("rm", "rc", "ro"), weights, k=3) for _ in range(_SUBJECTS))
    return {
        f"Subject {i}": {"known": 1.0} | {rate: each.count(rate) / 3 for rate in ("rm", "rc", "ro")}
        for i, each in enumerate(answers)
    }


def write_results(folder: Path, count: int) -> None:
    """Ten methods for each model, six of them with one of gpt2's shipped masks, varied."""
    masks = {name: load_mask(ROOT / f"head_masks/gpt2/{name}.json") for name in _MASKS}
    rng, data = random.Random(0), json.loads(_REAL.read_text())
    config, ours = data["config"], data["configs"]["toy"]["metadata"]["ph3"]
    for index in range(count):
        model, number = divmod(index, len(_METHODS))
        method = _METHODS[number]
        name = method.get("mask")
        config["model_args"], config["limit"] = {"pretrained": f"model-{model:03}"}, _SUBJECTS
        config["ph3"] |= {key: method.get(key) for key in ("decoding", "alpha")}
        config["ph3"]["mask"] = name and _varied(masks[name], name, rng)
        ours |= {"instruction": method.get("instruction"), "scores": _scores(rng)}
        (folder / f"results_{index}.json").write_text(json.dumps(data))
