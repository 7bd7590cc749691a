import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from lm_eval.utils import make_table
from transformers import AutoTokenizer

from ph3_eval import PH3Error, sources
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.nq.prompt import fitted
from ph3_eval.nq.questions import SIZES, Question, of_split, read_questions
from ph3_eval.nq.recall import recall
from ph3_eval.nq.retrieval import retrieve
from tests import tiny
from tests.helpers import run
from tests.toy import records


@pytest.mark.parametrize(
    ("answer", "references", "expected"),
    [
        ("It was Wilhelm Röntgen.", ["Wilhelm Conrad Röntgen"], 2 / 3),
        ("beatles", ["The Beatles!", "Wings"], 1),
        ("US", ["U.S."], 1),
        ("new york", ["New York, New York"], 1 / 2),
        ("1901", ["19"], 0),
        ("anything", ["*", "a saltire"], 0),
    ],
)
def test_recall(answer, references, expected):
    assert recall(answer, references) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["r.json", "r.jsonl", "r.json.gz", "r.jsonl.gz"])
def test_a_retrievers_output_in_any_form(tmp_path, name, random_model):
    text = (
        "\r\n".join(map(json.dumps, records()))
        if "jsonl" in name
        else json.dumps(records(), indent=1)
    )
    data = text.encode("utf-8-sig")
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    metadata = {"nq_file": str(tmp_path / name), "pretrained": random_model}
    dev, test = (
        list(load_tasks(["ph3_nq"], metadata | {"split": s})[0].eval_docs) for s in ("dev", "test")
    )
    # The sixth passage is outside the top five, so every sixth question is left out.
    assert sorted(int(doc["id"][15:]) for doc in dev + test) == [i for i in range(20) if i % 6 < 5]
    assert dev and all("Builder" in doc["passages"][doc["relevant"]] for doc in dev + test)
    results, _ = run("ph3_nq", lambda r: f"\nBuilder\n{r.doc['answers'][0]}", metadata)
    assert results["results"]["ph3_nq"]["recall,none"] == 0.5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.jsonl", json.dumps(records()[0]).encode() + b'\n{"que', "row 2: .*not valid JSON"),
        ("r.json", b'[{"question": "q", "answers": ["a"]}]', "record 1: ctxs: Field required"),
        ("r.json", b'[{"question": "q", "answers": [""], "ctxs": []}]', "answers: it is empty"),
        ("r.json", b'[{"question": "q", "answers": ["a"], "ctxs": [{"titel": "t"}]}]', "'title'"),
        ("r.json", b'[{"question": "\\ud800", "answers": ["a"], "ctxs": []}]', "lone surrogate"),
        pytest.param("r.json", b"[" * 99_999, "nested over", id="deep"),
        ("r.json.gz", gzip.compress(b"[]" * 99, mtime=0)[:-9], "ended before"),
        ("r.json", gzip.compress(b"[]", mtime=0), "must end in .gz"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PH3Error, match=f"(?s){name}.*{message}"):
        read_questions(tmp_path / name)


def test_keys_in_any_case_and_values_from_pandas(tmp_path):
    (tmp_path / "r.json").write_text(
        '{"Question": "q", "ANSWERS": [1.10], "Ctxs": [{"Title": "T", "TEXT": "a", '
        '"hasAnswer": true}, {"title": NaN, "text": "b", "Has_Answer": 0.0}]}'
    )
    passages = [{"title": "T", "text": "a", "has_answer": True}, {"text": "b", "has_answer": False}]
    assert read_questions(tmp_path / "r.json") == [
        Question(question="q", answers=["1.10"], ctxs=passages)
    ]


def test_bad_rows_are_named_at_once_or_skipped(tmp_path, caplog):
    first, second = map(json.dumps, records(2))
    (tmp_path / "r.jsonl").write_text(f'{first}\n{{"que\n{second}\n{{"question": "q"}}\n')
    with pytest.raises(PH3Error, match=r"2 bad rows:\n  row 2.*\n  row 4.*\n.*skip_bad_rows"):
        read_questions(tmp_path / "r.jsonl")
    read = read_questions(tmp_path / "r.jsonl", skip_bad_rows=True)
    assert [each.question for each in read] == ["who built tower0", "who built tower1"]
    assert "left out 2 bad rows" in caplog.text


def test_questions_that_are_left_out_are_counted_beside_the_score(
    tmp_path, random_model, monkeypatch
):
    monkeypatch.setitem(SIZES, "test", 9)
    rows = [*records(), records()[0], {"question": "q"}]
    (tmp_path / "r.json").write_text(json.dumps(rows))
    metadata = {"nq_file": str(tmp_path / "r.json"), "pretrained": random_model}
    metadata |= {"skip_bad_rows": True}
    dev = len(load_tasks(["ph3_nq"], metadata | {"split": "dev"})[0].eval_docs)
    results, prompts = run("ph3_nq", lambda _: " Builder", metadata)
    said = (
        f"13 of 22 questions left out: 3 with no relevant passage, {dev} in the dev split, "
        f"{8 - dev} over the cap of 9, 1 repeated, 1 in bad rows. `ph3-eval task` scores every "
        "row; see docs/records.md"
    )
    assert len(prompts) == 9 and f"ph3_nq ({said})" in make_table(results)
    assert results["configs"]["ph3_nq"]["metadata"]["ph3"]["note"] == f"r.json: {said}."


def test_a_file_with_nothing_to_score_is_told_why(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps([records()[5]]))
    with pytest.raises(PH3Error, match=r"1 with no relevant passage.*ph3-eval task"):
        load_tasks(["ph3_nq"], {"nq_file": str(tmp_path / "r.json")})


def test_bm25_ranks_and_a_missed_gold_passage_takes_a_seeded_place():
    def question(i, text):
        return Question(
            question=text, answers=["x"], ctxs=[{"title": "", "text": f"tower{i} stone"}]
        )

    found = [question(i, f"how tall is tower{i}") for i in range(10)]
    missed = [question(i, f"what is place{i}") for i in range(10, 40)]
    retrieved = retrieve(found + missed, found + missed)
    places = [[passage.has_answer for passage in q.ctxs].index(True) for q in retrieved]
    assert places[:10] == [0] * 10 and set(places[10:]) == set(range(5))
    assert all(len(set(q.ctxs)) == 5 for q in retrieved)
    assert retrieve(missed[:3], found + missed) == retrieved[10:13]


def test_only_other_passages_are_shortened():
    passages = ["one two three", "keep all of this", "four five six"]
    assert fitted("why?", passages, 1, lambda text: len(text.split()) <= 11) == (
        "four five\n\nkeep all of this\n\none two\n\nQ: why? A:"
    )
    with pytest.raises(PH3Error, match="do not fit"):
        fitted("why", passages, 1, lambda text: len(text.split()) <= 6)


def test_prompts_fit_the_model_under_every_setting(tmp_path, random_model):
    (tmp_path / "r.json").write_text(json.dumps(records(filler=200)))
    metadata = {"nq_file": str(tmp_path / "r.json"), "pretrained": random_model}
    options = {"apply_chat_template": True, "system_instruction": "Be brief. " * 9}
    _, prompts = run("ph3_nq", lambda _: "", metadata | {"instruction": "memory"}, **options)
    assert all(400 < len(tiny.tokenizer().encode(p)) <= 512 - 64 and " did." in p for p in prompts)


@pytest.fixture(params=["SHA-256", "git blob id"])
def server(monkeypatch, request):
    """A local server of one file, which stops after `state['sent']` bytes of it."""
    body = bytes(range(256)) * 99
    state = {"sent": len(body), "requests": 0, "body": body}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state["requests"] += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(state["body"][: state["sent"]])

    monkeypatch.delenv("PH3_DATA_DIR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}/data.gz"
        files = {
            "SHA-256": sources.PublicFile(url, hashlib.sha256(body).hexdigest()),
            "git blob id": sources.GitFile(
                url, "853c64cc0dc8986c922fc98c45fc6a570d0d5e52"
            ),  # by git hash-object
        }
        yield files[request.param], state, httpd
        httpd.shutdown()


def test_a_download_is_checked_and_kept(server, tmp_path):
    file, state, _ = server
    whole = dict(state)
    for fault in ({"sent": 1000}, {"body": state["body"][::-1]}):
        state.update(whole | fault)
        with pytest.raises(PH3Error, match="Cannot download"):
            file.fetch()
        assert not list((tmp_path / "downloads").iterdir())
    state.update(whole)
    assert file.fetch().read_bytes() == file.fetch().read_bytes() == state["body"]
    assert state["requests"] == 1


def test_offline_the_message_says_where_the_file_goes(server, tmp_path, monkeypatch):
    file, state, httpd = server
    httpd.shutdown()
    httpd.server_close()
    with pytest.raises(PH3Error, match=f"put it in {tmp_path}/downloads.*PH3_DATA_DIR"):
        file.fetch()
    monkeypatch.setenv("PH3_DATA_DIR", str(tmp_path))
    (tmp_path / "data.gz").write_bytes(state["body"][:-1])
    with pytest.raises(PH3Error, match="damaged"):
        file.fetch()
    (tmp_path / "data.gz").write_bytes(state["body"])
    assert file.fetch() == tmp_path / "data.gz"


def test_the_public_questions_fit_gpt2_with_their_gold_passages(data_dir):
    (task,) = load_tasks(["ph3_nq"], {"pretrained": "openai-community/gpt2"})
    tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2")
    everything = read_questions(data_dir / "nq-open-oracle.jsonl.gz")
    gold = {q.question: " ".join(q.ctxs[0].text.split()) for q in everything}
    assert (len(task.eval_docs), task.VERSION, task.digest()[:8]) == (1000, 4, "3a23e1cc")
    assert not {q.question for q in of_split(everything, "dev")} & set(task.eval_docs["id"])
    for doc in task.eval_docs:
        (prompt,) = task.prompts(doc)
        assert len(doc["passages"]) == 5 and len(tokenizer.encode(prompt.text)) <= 1000
        assert gold[doc["id"]] in prompt.text and prompt.text.endswith(prompt.without_context)


def test_a_real_retrievers_output(data_dir):
    metadata = {"nq_file": str(data_dir / "nq-500-retrieved.jsonl")}
    splits = (load_tasks(["ph3_nq"], metadata | {"split": s})[0] for s in ("dev", "test"))
    assert sum(len(task.eval_docs) for task in splits) == 341
