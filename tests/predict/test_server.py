"""`predict --endpoint` against a mock that misbehaves in each usual way."""

import json
import re
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from saslm import InputError
from saslm.files.output import write_jsonl
from saslm.lm import server as client
from tests.servers import Raw, completion, mock_server, question

KEY = "sk-test/0123456789"


@pytest.fixture(autouse=True)
def no_key_and_short_pauses(monkeypatch):
    monkeypatch.setenv("SASLM_API_KEY", "")
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def items(tmp_path):
    rows = [
        {"task": "cloze", "context": f"q{n}", "options": ["up", "down"], "answer": "up"} for n in range(8)
    ]
    write_jsonl(tmp_path / "items.jsonl", rows)
    return tmp_path / "items.jsonl"


@pytest.fixture
def predict(run, items, tmp_path):
    def invoke(server, *flags, status=0):
        shown = run(
            "predict", "--items", items, "--out", tmp_path / "out.jsonl", *server.flags, *flags, status=status
        )
        return shown if status else rows_of(tmp_path / "out.jsonl")

    return invoke


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def number(request):
    return int(re.findall(r"q(\d)", question(request))[-1])


def test_each_row_keeps_the_prompt_the_reply_and_the_prediction(predict):
    with mock_server(lambda request: f" A, for q{number(request)}\n") as server:
        rows = predict(server)
    assert [(row["id"], row["prediction"]) for row in rows] == [(n + 1, f"A, for q{n}") for n in range(8)]
    assert rows[0]["raw"] == " A, for q0\n"
    assert {row["prompt"] for row in rows} == set(map(question, server.requests))
    assert {(r["path"], r["model"], r["temperature"], r["key"]) for r in server.requests} == {
        ("/v1/chat/completions", "mock", 0, None)
    }


def test_a_base_model_on_a_server_gets_examples_and_stops_at_the_line_end(predict):
    with mock_server(lambda request: completion(" A\n\nQuestion: q", "length")) as server:
        row = predict(server, "--no-chat")[0]
    assert (row["prediction"], row["cut"], row["shots"]) == ("A", False, 3)
    assert server.requests[0]["path"] == "/v1/completions"


@pytest.mark.parametrize("ending", ["length", "model_length"])
def test_an_answer_that_the_token_limit_ended_is_marked(predict, ending):
    with mock_server(lambda request: completion("The answer", ending)) as server:
        assert all(row["cut"] for row in predict(server))


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (Raw(429), "HTTP 429"),
        (Raw(500, "oops"), "HTTP 500: oops"),
        (None, "no reply within"),
        (Raw(body=""), "the reply is empty"),
        (Raw(body='{"choices": [{"mess'), "broken JSON"),
        (Raw(body='{"choices": []}'), "holds no answer"),
        (completion(None), "holds no answer"),
        (completion("A", "error"), "gave up"),
        (completion("A", "abort"), "gave up"),
        (completion("A", "content_filter"), "gave up"),
        (Raw(body="{", headers={"Content-Length": 99}), "the connection broke"),
    ],
)
def test_a_failed_request_is_recorded_never_graded_and_tried_again(run, predict, tmp_path, fault, error):
    with mock_server(lambda request: fault if number(request) == 3 else "A") as server:
        rows = predict(server, "--retries", 1, "--timeout", 1 if fault is None else 60)
        assert (rows[3]["status"], rows[3]["prediction"]) == ("failed", None)
        assert error in rows[3]["error"]
        assert list(map(number, server.requests)).count(3) == 2
        graded = json.loads(run("grade", tmp_path / "out.jsonl", "--json", "-").stdout)
        assert (graded["items"][3]["outcome"], graded["items"][3]["counted"]) == ("unscored", False)
        server.reply = lambda request: "A"
        server.requests.clear()
        assert [row["prediction"] for row in predict(server)] == ["A"] * 8
        assert list(map(number, server.requests)) == [n for n in range(8) if rows[n]["status"] == "failed"]


def test_an_empty_answer_stays_in_n_and_is_asked_again(predict):
    with mock_server(lambda request: "" if number(request) == 2 else "A") as server:
        row = predict(server)[2]
        assert (row["status"], row["prediction"]) == ("ok", "")
        server.reply = lambda request: "B"
        assert "".join(row["prediction"] for row in predict(server)) == "AABAAAAA"


def test_retry_after_is_honoured(predict):
    times = []

    def reply(request):
        times.append(time.monotonic())
        return Raw(429, headers={"Retry-After": "0.4"}) if len(times) == 1 else "A"

    with mock_server(reply) as server:
        assert predict(server, "--limit", 1)[0]["status"] == "ok"
    assert times[1] - times[0] >= 0.4


def test_retry_after_is_read_as_seconds_or_a_date():
    assert client.retry_after_seconds("7") == 7
    assert 500 < client.retry_after_seconds(formatdate(time.time() + 600, usegmt=True)) <= 600
    assert {client.retry_after_seconds(text) for text in ("", "soon", "-1", "nan", "inf")} == {0}


def test_a_pause_of_hours_fails_the_requests_instead_of_hanging(predict):
    with mock_server(lambda request: Raw(429, headers={"Retry-After": "9999"})) as server:
        assert "every request failed" in predict(server, "--concurrency", 1, status=2).stderr
    assert len(server.requests) == 1


def test_concurrency_is_used_and_bounded(predict):
    pair, lock, active, seen = threading.Barrier(2, timeout=20), threading.Lock(), set(), []

    def reply(request):
        with lock:
            active.add(number(request))
            seen.append(len(active))
        pair.wait()
        active.remove(number(request))
        return "A"

    with mock_server(reply) as server:
        predict(server, "--concurrency", 2)
    assert max(seen) == 2


def test_the_key_is_sent_but_never_written_or_printed(run, items, tmp_path, monkeypatch):
    monkeypatch.setenv("SASLM_API_KEY", KEY)
    with mock_server(lambda request: Raw(500, f"bad {KEY}") if number(request) else f"I got {KEY}") as server:
        flags = ("--items", items, *server.flags, "--retries", 0)
        shown = run("predict", *flags, "--out", tmp_path / "o.jsonl", "--json", tmp_path / "o.json").output
        server.reply = lambda request: Raw(401, json.dumps({"error": KEY}).replace("/", "\\/"))
        shown += run("predict", *flags, status=2).output
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    assert "Put this server's key in SASLM_API_KEY" in shown
    assert "0123456789" not in shown + "".join(path.read_text() for path in tmp_path.iterdir())


def test_a_redirect_is_not_followed(predict):
    with mock_server(lambda request: "A") as other:
        moved = Raw(307, headers={"Location": f"{other.url}/chat/completions"})
        with mock_server(lambda request: moved) as server:
            assert "Redirects are not followed" in predict(server, status=2).stderr
    assert not other.requests


def test_a_server_that_has_stopped_is_one_error_and_no_file(predict, tmp_path):
    with mock_server(lambda request: "A") as server:
        pass
    assert "cannot connect" in predict(server, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["items.jsonl"]


def test_a_server_that_swapped_its_model_is_not_mixed_in(predict):
    with mock_server(lambda request: "A") as server:
        predict(server, "--limit", 2)
        server.reply = lambda request: completion("A", model="other")
        assert "now runs 'other'" in predict(server, status=2).stderr


def test_a_model_that_wants_the_newer_name_for_the_token_limit(predict):
    refusal = Raw(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with mock_server(lambda request: refusal if "max_tokens" in request else "A") as server:
        assert {row["status"] for row in predict(server, "--concurrency", 1)} == {"ok"}
        assert ["max_tokens" in request for request in server.requests] == [True] + [False] * 8
        assert "Unsupported parameter" in predict(server, "--no-chat", "--restart", status=2).stderr


@pytest.mark.parametrize("style", ["--chat", "--no-chat"])
def test_one_prompt_that_is_too_long_changes_no_other_request(predict, style):
    refusal = Raw(400, "'max_tokens' or 'max_completion_tokens' is too large: 40 > 64 - 50.")
    with mock_server(lambda request: refusal if number(request) == 1 else "A") as server:
        rows = predict(server, style, "--concurrency", 1, "--temperature", 1)
    assert [row["status"] for row in rows] == ["ok", "failed"] + ["ok"] * 6
    assert [request.keys() for request in server.requests] == [server.requests[0].keys()] * 8


def warnings_of(run, items, server, *flags):
    return run("predict", "--items", items, *server.flags, *flags).stderr


def test_stops_are_sent_but_do_not_end_an_answer_that_has_not_begun(predict):
    def reply(request):
        text = "\n B\nmore\nQuestion: q"
        return text[: min(text.find(stop) for stop in request["stop"] if stop in text)]

    with mock_server(reply) as server:
        assert predict(server, "--no-chat", "--limit", 1)[0]["prediction"] == "B"
    assert ["\n" in request["stop"] for request in server.requests] == [True, False]


def test_garbage_that_llama_cpp_will_not_send_as_text_stays_in_n(predict):
    refusal = {"error": {"code": 500, "message": 'Failed to parse input at pos 0: a"\ufffd'}}
    with mock_server(lambda request: Raw(500, json.dumps(refusal))) as server:
        assert {(row["status"], row["prediction"]) for row in predict(server)} == {("ok", 'a"\ufffd')}


def test_sampling_asks_for_the_whole_distribution(predict):
    with mock_server(lambda request: "A") as server:
        predict(server, "--temperature", 0.8)
    assert {(r["top_p"], r["top_k"], r["min_p"]) for r in server.requests} == {(1, -1, 0)}


def test_top_k_and_top_p_are_sent_signed_and_never_mixed_with_others(predict):
    flags = ("--temperature", 0.8, "--top-k", 5, "--top-p", 0.9)
    with mock_server(lambda request: "A") as server:
        predict(server, *flags, "--limit", 2)
        rows = predict(server, *flags)
        assert [(r["top_k"], r["top_p"], r["samplers"][0]) for r in server.requests] == [
            (5, 0.9, "temperature")
        ] * 8
        assert (rows[0]["top_k"], rows[0]["top_p"]) == (5, 0.9) and "|top-k:5|top-p:0.9|" in rows[0]["run"]
        assert "top-p" in predict(server, *flags[:4], status=2).stderr
        for bad in (("--top-k", -1), ("--top-p", 0), ("--top-p", "nan"), ("--top-k", 5, "--temperature", 0)):
            assert "top-" in predict(server, *bad, "--restart", status=2).stderr


@pytest.mark.parametrize(
    ("field", "refusal", "warned"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0.8", "refused temperature,"),
        ("top_k", "Unknown parameter", "refused min_p, top_k,"),
        ("stop", "Unsupported parameter: 'stop'", ""),
    ],
)
def test_a_field_that_the_server_refuses_is_left_out_from_then_on(run, items, field, refusal, warned):
    with mock_server(lambda request: Raw(400, refusal) if field in request else "A") as server:
        shown = warnings_of(run, items, server, "--concurrency", 1, "--temperature", 0.8)
    tries = 1 if field in refusal else 2  # A refusal that names nothing may be a passing trouble.
    assert [field in request for request in server.requests] == [True] * tries + [False] * 8
    assert warned in shown and bool(warned) == bool(shown)


@pytest.mark.parametrize("troubled", [{1}, {3}, {3, 4}])
def test_a_passing_trouble_changes_no_request(predict, troubled):
    with mock_server(
        lambda _: Raw(400, "Provider error") if len(server.requests) in troubled else "A"
    ) as server:
        rows = predict(server, "--concurrency", 1, "--temperature", 1)
    assert all({"top_k", "chat_template_kwargs"} <= request.keys() for request in server.requests)
    assert sum(row["status"] == "failed" for row in rows) == len(troubled) - 1


def test_a_bad_request_is_not_blamed_on_the_sampling_settings(predict):
    with mock_server(lambda request: "A" if number(request) else Raw(400, "too long")) as server:
        rows = predict(server, "--concurrency", 1, "--temperature", 1)
    assert "too long" in rows[0]["error"] and "top_k" in server.requests[-1]


@pytest.mark.parametrize("inline", [False, True])
def test_a_model_that_must_think_gets_a_budget_for_it(run, items, predict, inline):
    def reply(request):
        assert request["chat_template_kwargs"] == {"enable_thinking": False}
        is_done = request["max_tokens"] > 1000 and number(request) != 3
        if inline:
            return completion("<think>B?</think>\nA") if is_done else completion("<think>B?", "length")
        return completion("A" * is_done, "stop" if is_done else "length", reasoning_content="B?")

    with mock_server(reply) as server:
        rows = predict(server)
        assert "reasoned before it answered" in warnings_of(run, items, server)
    assert [row["prediction"] for row in rows] == ["A"] * 3 + [None] + ["A"] * 4
    assert "tokens on thinking" in rows[3]["error"]


def test_a_model_swapped_within_a_run_is_not_mixed_in(run, items):
    with mock_server(
        lambda request: completion("A", model="old" if number(request) < 5 else "new")
    ) as server:
        warned = warnings_of(run, items, server)
    assert "3 of 8 requests failed" in warned and "now runs 'new'" in warned


def test_the_timeout_bounds_headers_that_arrive_slowly(predict):
    slow = Raw(
        body=completion("A").body, headers={f"X-{n}": n for n in range(100)}, seconds_between_headers=0.2
    )
    with mock_server(lambda request: slow) as server:
        started = time.monotonic()
        assert (
            "no reply within 1 s"
            in predict(server, "--limit", 1, "--timeout", 1, "--retries", 0, status=2).stderr
        )
    assert time.monotonic() - started < 10


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_endpoint_is_read_as_people_write_it(path):
    assert client.Server(f"http://model.invalid{path}", "m").url().path == "/v1/chat/completions"


@pytest.mark.parametrize("endpoint", ["model.invalid:8000", "http://", "http://me:secret@model.invalid"])
def test_a_bad_endpoint_is_refused_without_being_repeated(endpoint):
    with pytest.raises(InputError, match="--endpoint") as refusal:
        client.Server(endpoint, "m")
    assert "secret" not in str(refusal.value)


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(run, predict, items, tmp_path):
    out, stuck = tmp_path / "out.jsonl", threading.Event()
    with mock_server(lambda request: stuck.set() if number(request) == 5 else "A") as server:
        flags = ["--items", items, "--out", out, "--concurrency", "1", *server.flags]
        with subprocess.Popen([sys.executable, "-m", "saslm", "predict", *flags]) as process:
            try:
                assert stuck.wait(60)
                assert "another run is writing" in predict(server, status=2).stderr
            finally:
                process.kill()
        assert [row["asked"] for row in rows_of(out)] == [8] * 5
        out.write_bytes(out.read_bytes() + '{"id": 6, "context": "रा'.encode()[:-1])
        server.reply = lambda request: "A"
        server.requests.clear()
        predict(server)
        assert sorted(map(number, server.requests)) == [5, 6, 7]
        whole = run("predict", "--items", items, *server.flags).stdout
    assert out.read_text() == whole
    assert sorted(path.name for path in tmp_path.iterdir()) == ["items.jsonl", "out.jsonl"]
