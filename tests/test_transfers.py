"""A mask is used as it was made, unless the user asks otherwise; and then the results say so."""

import shutil

import pytest
from lm_eval.api.model import CachingLM

from ph3_eval import Mask, PH3Error
from ph3_eval.harness.backend import PH3LM
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from tests import tiny
from tests.helpers import evaluated

FLAG = {True: "--apply_chat_template", False: ""}


def stored(chat, head=0, seed=0):
    identity = identify(tiny.model("llama", seed))
    heads = [{"layer": 0, "head": head, "scale": 0}]
    mask = Mask(format_version=1, heads=heads, model=identity, recipe={"chat_template": chat})
    mask.save(path := store.destination("memory", identity, chat))
    return path


def line(model, arguments, chat):
    return (
        f"run --model ph3 --model_args pretrained={model},{arguments} --tasks ph3_country "
        f"--limit 1 --gen_kwargs max_gen_toks=2 {FLAG[chat]}"
    )


@pytest.mark.parametrize("made_with", [False, True])
def test_another_use_of_the_chat_template_must_be_asked_for(
    command, random_model, tmp_path, made_with
):
    path, other = stored(made_with), not made_with
    made = f"made {'with' if made_with else 'without'} the chat template"
    for mask in ("memory", path):
        command(line(random_model, f"mask={mask}", made_with))
        assert made in command(line(random_model, f"mask={mask}", other), fails=True)
        compare = f"compare {random_model} --methods base {mask} {FLAG[other]} --out {tmp_path}/c"
        assert made in command(compare, fails=True) and not (tmp_path / "c").exists()
    command(
        f"{line(random_model, 'mask=memory,transfer=True', other)} --output_path {tmp_path}/out"
    )
    assert f"transferred: {made}" in command(f"leaderboard {tmp_path}/out")


def test_a_cached_transfer_is_still_refused(random_model, tmp_path):
    stored(True)
    lm = CachingLM(PH3LM(random_model, mask="memory", transfer=True), f"{tmp_path}/db")
    evaluated(lm, "ph3_country", limit=1)
    with pytest.raises(PH3Error, match="made with the chat template"):
        evaluated(
            CachingLM(PH3LM(random_model, mask="memory"), f"{tmp_path}/db"), "ph3_country", limit=1
        )


def test_one_name_holds_a_mask_for_each_use(random_model):
    assert stored(False, head=1) != stored(True, head=2)
    lm = PH3LM(random_model, mask="memory", max_length=120)
    for chat in (True, False, True):
        evaluated(lm, "ph3_country", limit=1, apply_chat_template=chat)
        assert lm.record()["mask"]["heads"][0]["head"] == 1 + chat


def test_a_mask_for_other_weights_is_shown_as_a_transfer(command, random_model, tmp_path):
    arguments = f"mask={stored(False, seed=1)},transfer=True"
    command(f"{line(random_model, arguments, False)} --output_path {tmp_path}/out")
    assert "transferred: made for other weights" in command(f"leaderboard {tmp_path}/out")


def test_a_users_mask_in_place_of_a_shipped_one_is_named(
    command, random_model, tmp_path, monkeypatch, caplog
):
    stored(False, head=1)
    monkeypatch.setattr(store, "SHIPPED_MASKS", tmp_path / "shipped")
    shutil.move(store.user_folder(), store.SHIPPED_MASKS)
    command(line(random_model, "mask=memory", False))
    assert "your own" not in caplog.text
    path = stored(False, head=2)
    command(f"{line(random_model, 'mask=memory', False)} --output_path {tmp_path}/out")
    assert f"your own {path}" in caplog.text
    assert "own mask" in command(f"leaderboard {tmp_path}/out")
