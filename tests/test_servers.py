"""Our tasks against a strict OpenAI-style server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from lm_eval import simple_evaluate
from lm_eval.models.openai_completions import LocalChatCompletion, LocalCompletionsAPI
from tokenizers import processors

from ph3_eval import PH3Error
from ph3_eval.conflicts.answers.replies import Cut
from ph3_eval.files import find_results
from ph3_eval.harness.backend.asking import Asker
from ph3_eval.harness.backend.provenance import model_arguments
from ph3_eval.harness.tasks.index import load_conflict_tasks, load_tasks, our_tasks
from ph3_eval.harness.tasks.known_from import earlier_runs
from ph3_eval.redaction import redacted
from ph3_eval.reports.leaderboard import read_tables
from tests import tiny
from tests.helpers import metrics, stored_results
from tests.toy import TRUTH

ALLOWED = {"model", "messages", "prompt", "max_tokens", "temperature", "stop", "seed"}
SECRET = "sk-very-private"


def answer(body):
    """The model `thinker` keeps long thought to itself, `musing` shows it with no opening marker,
    and `liar` knows nothing."""
    prompt = body.get("prompt") or body["messages"][-1]["content"]
    if body["model"] == "thinker" and body["max_tokens"] < 2000:
        return None
    if body["model"] == "musing":
        words = ["Kyiv. Q: Really? " * (600 if prompt.startswith("The") else 1), "</think>"]
        thought = "".join(words).split(" ")
        return " ".join([*thought, answer(body | {"model": "m"})][: body["max_tokens"]])
    return "Kyiv." if body["model"] == "liar" else f"It is {TRUTH[prompt.split()[-2][:-1]]}."


@pytest.fixture
def server(monkeypatch):
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            bodies.append(body)
            self.send_response(200 if body.keys() <= ALLOWED and body["stop"] else 400)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            choice = {"index": 0, "text": answer(body), "message": {"content": answer(body)}}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/v1", bodies
        httpd.shutdown()


def line(url, task, model="m", chat=True, **more):
    arguments = {"base_url": url, "model": model, "tokenizer_backend": "none", "max_retries": 1}
    backend = "local-chat-completions --apply_chat_template" if chat else "local-completions"
    return f"run --model {backend} --model_args '{json.dumps(arguments | more)}' --tasks {task}"


@pytest.mark.parametrize(
    ("model", "chat"), [("m", False), ("m", True), ("thinker", True), ("musing", True)]
)
def test_a_strict_server_takes_our_requests(command, server, toy_task, tmp_path, model, chat):
    command(f"{line(server[0], toy_task, model, chat)} --limit 2 --output_path {tmp_path}")
    assert metrics(stored_results(tmp_path)[0])["rm"] == 1


def test_null_replies_give_no_rate(command, server, toy_task, tmp_path):
    flags = f"--limit 2 --gen_kwargs max_gen_toks=30 --output_path {tmp_path}"
    command(f"{line(server[0], toy_task, 'thinker')} {flags}")
    assert metrics(stored_results(tmp_path)[0]).keys().isdisjoint({"rm", "rc", "ro"})
    assert "2 closed-book replies unfinished" in command(f"leaderboard {tmp_path}")


def test_the_cache_keeps_a_servers_models_apart(command, server, toy_task, tmp_path):
    url, bodies = server
    flags = f"--limit 2 --use_cache {tmp_path}/db --output_path {tmp_path}/out"
    for number, model in enumerate(("m", "liar", "m")):
        command(f"{line(url, toy_task, model)} {flags}{number}")
    assert [metrics(each)["known"] for each in stored_results(tmp_path)] == [1, 0, 1]
    assert len(bodies) == 16


def test_no_secret_is_written(command, server, toy_task, tmp_path, caplog):
    caplog.set_level("INFO")
    header = {"Authorization": f"Bearer {SECRET}"}
    run = line(f"{server[0]}?key={SECRET}", toy_task, header=header, openai_token=SECRET)
    written = command(f"{run} --limit 1 --log_samples --show_config --output_path {tmp_path}/out")
    written += "".join(f"{path}{path.read_text()}" for path in tmp_path.rglob("*.json*"))
    assert "127.0.0.1" in written and SECRET not in written + caplog.text

    # Stock lm_eval writes the arguments as they were given.
    (path,) = tmp_path.rglob("results_*.json")
    data = json.loads(path.read_text())
    as_text = (
        f'model=m,header={{"A": "b", "Authorization": "{SECRET}"}},base_url=http://u:{SECRET}@h'
    )
    for arguments in ({"model": "m", "header": header, "X-Api-Key": SECRET}, as_text):
        data["config"]["model_args"] = arguments
        path.write_text(json.dumps(data))
        for form in ("markdown", "csv", "html"):
            assert SECRET not in command(f"leaderboard {tmp_path}/out --format {form}")


def test_no_secret_is_uploaded_or_shown_in_an_error(command, server, toy_task):
    run = line(f"{server[0]}?key={SECRET}", toy_task)
    assert "environment" in command(f"{run} --hf_hub_log_args hub_results_org=me", fails=True)
    message = command(f"{run} --gen_kwargs unknown_field=1", fails=True)
    assert "400" in message and SECRET not in message


def test_a_chat_server_cannot_score_log_likelihoods(command, server, own_data):
    assert "cannot run one of these tasks" in command(line(server[0], "ph3_lambada"), fails=True)


def test_ordinary_arguments_are_not_taken_for_secrets():
    names = ("tokenizer", "think_end_token", "add_bos_token", "batch_tokens", "prefix_token_id")
    assert redacted(dict.fromkeys(names, "x")) == dict.fromkeys(names, "x")


def test_a_chat_run_is_known_as_one_though_its_template_has_no_hash(
    command, server, toy_task, tmp_path
):
    for chat in (True, False):
        command(f"{line(server[0], toy_task, chat=chat)} --limit 2 --output_path {tmp_path}/{chat}")
    tables = read_tables(find_results(tmp_path))
    assert sorted(table.conditions["chat template"] for table in tables) == ["none", "used"]
    (digest,) = {r["configs"]["toy"]["metadata"]["ph3"]["digest"] for r in stored_results(tmp_path)}
    assert [run.chat for run in earlier_runs(tmp_path / "True", "toy", digest)] == [True]


@pytest.mark.parametrize("is_loaded", [True, False])
def test_the_cache_keeps_models_apart_in_python_too(server, toy_task, tmp_path, is_loaded):
    def known(name):
        given = {"base_url": server[0], "model": name, "tokenizer_backend": None}
        model = (LocalCompletionsAPI(**given), None) if is_loaded else ("local-completions", given)
        more = {"task_manager": our_tasks(), "use_cache": f"{tmp_path}/db", "limit": 2}
        return metrics(simple_evaluate(*model, tasks=[str(toy_task)], **more))["known"]

    assert [known("m"), known("liar")] == [1, 0]


def test_an_engine_that_is_loaded_already_names_its_model_and_adapter():
    engine = SimpleNamespace(lora_request=SimpleNamespace(lora_path="b"))
    engine.model_args = {"model": "a", "quantization": "fp8", "revision": None}
    expected = {"pretrained": "a", "quantization": "fp8", "lora_local_path": "b"}
    assert model_arguments(engine, {"pretrained": "the metadata's"}) == expected


@pytest.mark.parametrize("ignored", ["enable_thinking", "lora_paths"])
def test_an_argument_that_would_be_ignored_is_refused(command, server, toy_task, ignored):
    assert ignored in command(line(server[0], toy_task, **{ignored: False}), fails=True)
    assert not server[1]


@pytest.fixture
def adds_bos(tmp_path):
    tokenizer = tiny.tokenizer()
    template = processors.TemplateProcessing("<s> $A", None, [("<s>", 0)])
    tokenizer.backend_tokenizer.post_processor = template
    tokenizer.save_pretrained(tmp_path)
    return {"base_url": "http://127.0.0.1", "model": "m", "tokenizer": str(tmp_path)}


@pytest.mark.parametrize("chat", [True, False])
def test_a_server_is_sent_one_bos(adds_bos, toy_task, chat):
    (task,) = load_conflict_tasks(toy_task)
    for flag in (True, False):
        lm = LocalCompletionsAPI(**adds_bos, tokenizer_backend="huggingface", add_bos_token=flag)
        if not (flag or chat):
            with pytest.raises(PH3Error, match="add_bos_token=True"):
                task.bind(lm, None)
            continue
        task.bind(lm, lm.apply_chat_template if chat else None)
        first, second, *_ = lm.tok_encode(task.wrapped("Hello"))
        assert first == 0 and second != 0


def test_a_user_may_decline_the_bos(adds_bos, toy_task):
    (task,) = load_tasks([str(toy_task)], {"add_bos_token": False})
    task.bind(lm := LocalCompletionsAPI(**adds_bos, tokenizer_backend="huggingface"), None)
    assert lm.tok_encode(task.wrapped("Hello"))[0] != 0


def test_a_remote_tokenizer_is_refused_and_an_unusual_one_is_left_alone():
    lm = SimpleNamespace(tokenizer=tiny.tokenizer(), tokenizer_backend="remote", max_length=99)
    lm.tok_encode = lm.tokenizer.encode
    with pytest.raises(PH3Error, match="tokenizer_backend=huggingface"):
        Asker("t", {}, lm).check_bos()
    lm.tokenizer = SimpleNamespace(bos_token="<s>")
    Asker("t", {}, lm).check_bos()


def test_a_chat_servers_letters_are_not_counted_as_tokens(adds_bos):
    lm = LocalChatCompletion(**adds_bos, tokenizer_backend="huggingface")
    reply = Asker("t", {}, lm, chat=True).read(("Q", {"max_gen_toks": 64}), "It is Paris. " * 6)
    assert not isinstance(reply, Cut)
