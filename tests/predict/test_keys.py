"""Which key goes to which address. A mock transport takes every request, so none leaves the process."""

from functools import partial

import httpx
import pytest

OPENAI, OURS = "sk-openai-0123456789", "ours-0123456789"
REPLY = {"choices": [{"message": {"content": "GRADE: C"}, "finish_reason": "stop"}]}
OTHERS = [
    "http://api.openai.com/v1",
    "http://api.openai.com:443/v1",
    "https://api.openai.com:8443/v1",
    "https://api.openai.com.example.test/v1",
    "https://myapi.openai.com/v1",
    "https://example.test/api.openai.com/v1",
    "http://localhost:8000/v1",
]


@pytest.fixture
def sent(monkeypatch):
    """The host and the Authorization header of each request. The path /moved redirects."""
    requests = []

    def answer(request):
        requests.append((request.url.host, request.headers.get("Authorization")))
        if request.url.path.startswith("/moved"):
            return httpx.Response(307, headers={"Location": "https://example.test/v1/chat/completions"})
        return httpx.Response(200, json=REPLY)

    monkeypatch.setattr(
        httpx, "AsyncClient", partial(httpx.AsyncClient, transport=httpx.MockTransport(answer))
    )
    monkeypatch.setenv("OPENAI_API_KEY", OPENAI)
    monkeypatch.delenv("SASLM_API_KEY", raising=False)
    return requests


@pytest.fixture
def predict(run):
    return lambda endpoint, *more, status=0: run(
        "predict",
        "--task",
        "sandhi",
        "--limit",
        2,
        "--endpoint",
        endpoint,
        "--model",
        "m",
        *more,
        status=status,
    )


@pytest.mark.parametrize("endpoint", OTHERS)
def test_another_server_gets_our_key_or_none(predict, sent, monkeypatch, endpoint):
    predict(endpoint)
    monkeypatch.setenv("SASLM_API_KEY", OURS)
    predict(endpoint)
    assert [key for _, key in sent] == [None, None, f"Bearer {OURS}", f"Bearer {OURS}"]


@pytest.mark.parametrize("endpoint", ["https://api.openai.com/v1", "https://API.OpenAI.com:443"])
@pytest.mark.parametrize(
    ("ours", "header"), [(None, f"Bearer {OPENAI}"), (OURS, f"Bearer {OPENAI}"), ("", None)]
)
def test_openai_gets_its_key(predict, sent, monkeypatch, endpoint, ours, header):
    if ours is not None:
        monkeypatch.setenv("SASLM_API_KEY", ours)
    predict(endpoint)
    assert set(sent) == {("api.openai.com", header)}


def test_a_key_follows_no_redirect(predict, sent):
    assert "Redirects are not followed" in predict("https://api.openai.com/moved", status=2).stderr
    assert {host for host, _ in sent} == {"api.openai.com"}


def test_a_judge_is_not_sent_openai_s_key(run, predict, sent, tmp_path):
    predict("https://example.test/v1", "--out", tmp_path / "p.jsonl")
    run("judge", tmp_path / "p.jsonl", "--endpoint", "https://example.test/v1", "--model", "j")
    assert len(sent) > 10 and set(sent) == {("example.test", None)}
