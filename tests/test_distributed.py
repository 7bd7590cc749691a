"""Two CPU processes against one. Run as a script, this file is what each process does."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from ph3_eval import cli, load_mask
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study
from ph3_eval.search import path_patching


def work(model, task, out, setattr=setattr):
    """Run each command, and give how much of the first two this process did."""
    counts = {"prompts": 0, "pairs": 0}
    generate, score = PH3LM.generate_until, path_patching.sum_effects

    def counted_generate(lm, requests):
        counts["prompts"] += len({request.args[0] for request in requests})
        return generate(lm, requests)

    def counted_score(model, pairs, progress):
        counts["pairs"] += len(pairs)
        return score(model, pairs, progress)

    def run(line):
        cli.app(line.split(), standalone_mode=False)

    setattr(PH3LM, "generate_until", counted_generate)
    setattr(path_patching, "sum_effects", counted_score)
    evaluation = f"run --model ph3 --model_args pretrained={model} --tasks {task} --log_samples"
    run(f"{evaluation} --output_path {out}/all")
    run(f"mask {model} --task {task} --target memory --k 25 --pairs 21 --out {out}/mask.json")
    done = dict(counts)
    # One process has only a known fact, and the other only an unknown one.
    for index, pair in enumerate(json.loads(os.environ["PAIRS"])):
        samples = json.dumps({"toy": pair}).replace(" ", "")
        run(f"{evaluation} --samples {samples} --output_path {out}/{index}")
    run(f"{evaluation} --limit 1 --output_path {out}/fewer-than-the-processes")
    run(
        f"compare {model} --tasks {task} --mask-task {task} --methods base,context "
        f"--out {out}/compare"
    )
    for method in ("gates --steps 4 --max-kl 1", "juice"):
        line = f"mask {model} --task {task} --target context --dev-prompts 8"
        run(f"{line} --method {method} --out {out}/{method[:5]}.json")
    return done


def scores(folder):
    runs = (json.loads(path.read_text()) for path in sorted(folder.rglob("results_*.json")))
    return [{k: v for k, v in run["results"]["toy"].items() if "," in k} for run in runs]


def test_two_processes_each_do_half_and_agree_with_one(toy_model, toy_task, tmp_path, monkeypatch):
    # The toy model never learnt this task's added subjects, so they are unknown.
    task = tmp_path / "toy.yaml"
    study = load_study(toy_model, toy_task)
    extra = "".join(f"    Q{i},Nowhere{i},Paris\n" for i in range(10))
    task.write_text(Path(toy_task).read_text() + extra)
    facts = load_study(toy_model, str(task)).relation.facts["test"]
    known = [i for i, fact in enumerate(facts) if fact in study.known("test")]
    unknown = [i for i, fact in enumerate(facts) if fact.subject[0] == "Q"]
    assert len(facts) % 2 == 1 and unknown[0] < known[-1] and known[0] < unknown[-1]
    monkeypatch.setenv("PAIRS", json.dumps([[unknown[0], known[-1]], [known[0], unknown[-1]]]))

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = (
        f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    )
    arguments = [*launch.split(), __file__, toy_model, str(task), str(tmp_path / "two")]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    environment["PH3_MASK_DIR"] = str(tmp_path / "masks-of-two")
    subprocess.run([sys.executable, *arguments], env=environment, check=True, timeout=300)
    alone = work(toy_model, task, tmp_path / "one", monkeypatch.setattr)

    halves = [json.loads((tmp_path / "two" / f"{rank}.count").read_text()) for rank in (0, 1)]
    for kind, whole in alone.items():
        # Each process asks one question itself, to see how the model opens a reply.
        assert halves[0][kind] + halves[1][kind] == whole + (kind == "prompts")
        assert 0.4 < halves[0][kind] / whole < 0.6
    one, two = scores(tmp_path / "one"), scores(tmp_path / "two")
    assert len(one) == 6 and two == [pytest.approx(each) for each in one]
    one, two = (load_mask(tmp_path / each / "mask.json") for each in ("one", "two"))
    assert (two.heads, two.dev) == (one.heads, one.dev)
    torch.testing.assert_close(torch.tensor(two.scores), torch.tensor(one.scores))
    for method in ("gates", "juice"):
        one, two = (load_mask(tmp_path / each / f"{method}.json") for each in ("one", "two"))
        torch.testing.assert_close(two.scores, one.scores, atol=1e-3, rtol=0)


if __name__ == "__main__":
    counted = work(*sys.argv[1:])
    Path(sys.argv[3], f"{os.environ['RANK']}.count").write_text(json.dumps(counted))
