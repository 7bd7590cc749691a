"""The manual's walk from a log to an export, as it is written, on a tiny model."""

import json
import re
import shutil
from pathlib import Path

from ph3_eval import load_mask, read_results

ROOT = Path(__file__).parents[1]


def commands(model):
    script = re.search(r"```bash\n(.*?)```", (ROOT / "docs/records.md").read_text(), re.DOTALL)[1]
    system = re.search('SYSTEM="(.*)"', script)[1]
    script = script.replace("\\\n", "").replace("$SYSTEM", system).replace("$M", str(model))
    return system, re.findall("^ph3-eval (.*)", script, re.MULTILINE)


def test_the_walk_runs(command, steerable_model, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    system, lines = commands(steerable_model)
    # Only to save time: the tiny model never ends its turn.
    quicker = {"mask": "--steps 2 --dev-prompts 4", "compare": "--limit 12"}
    said = [command(f"{line} {quicker.get(line.split()[0], '')}") for line in lines]

    assert "Passages: " in said[0] and "With the context" in said[-2]
    assert load_mask("help_desk.json").recipe["system_instruction"] == system
    table = read_results("results")
    assert table.table.nunique() == 1 and "corrected" in set(table.metric)
    assert sorted(name.split()[0] for name in set(table.method)) == ["Base", "Gates"]
    assert table.difference.notna().any() and "Passage" in Path("after.html").read_text().title()
    assert json.loads(Path("help_desk_adapter/adapter_config.json").read_text())["peft_type"]
