"""What the benchmark's table rests on, apart from the clock."""

import pytest
import typer
from transformers import LlamaConfig

from benchmarks.__main__ import main
from benchmarks.peak import needed_operations
from benchmarks.processes import run_command, worker
from benchmarks.requests import agreement


def test_a_shared_prefix_is_counted_once(tmp_path):
    sizes = {"hidden_size": 4, "intermediate_size": 8, "vocab_size": 10}
    LlamaConfig(num_hidden_layers=1, num_attention_heads=1, **sizes).save_pretrained(tmp_path)
    body, head = 4 * 4 * 4 + 3 * 4 * 8, 4 * 10
    found = needed_operations(str(tmp_path), [[1, 2, 3], [1, 2, 4], [1, 2, 4]], [[5, 6], [7], [7]])
    assert found == 2 * (5 * body + 3 * head)


def test_replies_agree_up_to_a_follow_on_question():
    assert agreement([" Paris\nQ:", " Rome"], [" Paris\n", " Oslo"]) == "1 of 2 replies agree"


def test_a_failure_is_never_taken_for_a_time(tmp_path):
    with pytest.raises(RuntimeError, match="No such command"):
        run_command("nothing", folder=tmp_path)
    with worker("nothing") as ask, pytest.raises(RuntimeError, match="No module named"):
        ask()


def test_a_missing_peer_is_named_before_anything_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PH3_OPENVINO_DIR", str(tmp_path))
    with pytest.raises(typer.BadParameter, match="scripts/setup_openvino"):
        main()


def test_bfloat16_is_not_timed_where_it_would_be_emulated(monkeypatch):
    monkeypatch.setattr("benchmarks.__main__.cpu_has_bfloat16", lambda: False)
    with pytest.raises(typer.BadParameter, match=r"bfloat16, which these parts need: gates\."):
        main(["naive", "gates"])
