"""A model behind an OpenAI-compatible server: bounded concurrency, time-outs and polite retries."""

import asyncio
import math
import os
import queue
import re
import threading
import time
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from saslm.errors import InputError
from saslm.files.json_text import parse_json
from saslm.files.result import digest
from saslm.lm.respondent import Deliver, Prompt, Reply, Request, has_begun
from saslm.text.display import one_line

KEY_VARIABLE, OPENAI_KEY_VARIABLE = "SASLM_API_KEY", "OPENAI_API_KEY"
# The scheme, host and port of the one server that OpenAI's key is sent to. None is the scheme's usual port.
OPENAI_ORIGIN = ("https", "api.openai.com", None)
MAX_REPLY_BYTES = 8 << 20
FIRST_PAUSE_SECONDS = 0.5
MAX_PAUSE_SECONDS = 300
MAX_FAILURES_IN_A_ROW = 20
# What a model that cannot be kept from thinking gets on top of an answer's own limit.
THINKING_TOKENS = 4096

# llama.cpp, and vLLM with some models, would cut off the distribution's tail unasked.
_WHOLE_DISTRIBUTION = {"top_p": 1, "top_k": -1, "min_p": 0}
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
# llama.cpp would apply the temperature last, which gives top-p another set of tokens.
_TEMPERATURE_FIRST = {"samplers": ["temperature", "top_k", "top_p"]}
_NOT_IN_OPENAI_API = ("top_k", "min_p", "samplers", "chat_template_kwargs")
_MOST_STOPS = 4  # OpenAI's limit
# OpenAI's reasoning models take only this name in a chat. `/completions` ignores it, and stops at 16 tokens.
_NEWER_LIMIT = "max_completion_tokens"
_UNSUPPORTED = re.compile(r"unsupported|not supported|deprecated|\buse\W+max_completion", re.IGNORECASE)
# Such a refusal is of one request, whatever fields it names, and says nothing of the next.
_OVERFLOW = re.compile(r"tokens\W* is too large|context (length|size|window)|model length", re.IGNORECASE)
# llama.cpp answers 500 where the model writes a byte that is no character, and quotes what it wrote.
_STRAY_BYTE = re.compile(r'"message": ?"Failed to parse input at pos \d+: ((?:[^"\\]|\\.)*)"')
# What servers give as the `finish_reason` of an answer that the model did not end.
_AT_LIMIT = ("length", "model_length", "max_tokens")
_GIVEN_UP = ("error", "abort", "content_filter", "insufficient_system_resource")
_THOUGHT = re.compile(r"\s*<think>.*?(</think>|$)", re.DOTALL)

# Local servers take placeholders such as "none" for a key, and hiding those would garble answers.
_SHORTEST_SECRET_CHARS = 8
_WORTH_RETRYING = (408, 409, 425, 429)
_SET_UP_REMEDIES = {
    401: f"Put this server's key in {KEY_VARIABLE}.",
    403: f"Check that the key in {KEY_VARIABLE} may use this model.",
    404: "Check --endpoint, which usually ends in /v1, and --model.",
    405: "Check --endpoint, which usually ends in /v1.",
    **dict.fromkeys((301, 302, 307, 308), "Redirects are not followed: give --endpoint the final address."),
}


@dataclass(frozen=True)
class Server:
    """The model `name` at `endpoint`, such as http://localhost:8000/v1. The key is in the environment."""

    endpoint: str
    name: str
    chat: bool = True
    concurrency: int = 4
    timeout_seconds: float = 120.0
    retries: int = 3

    def __post_init__(self) -> None:
        self.url()

    def url(self) -> httpx.URL:
        remedy = "Give an address such as http://localhost:8000/v1."
        try:
            url = httpx.URL(self.endpoint.strip())
            valid = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 1 << 16
        except (httpx.InvalidURL, UnicodeError):
            valid = False
        if not valid:
            raise InputError("--endpoint is not an http or https address", remedy)
        if url.userinfo:
            raise InputError("--endpoint holds a name or password", f"Put the key in {KEY_VARIABLE}.")
        base = url.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
        base = "/v1" if url.path == "/" else base
        return url.copy_with(path=base + ("/chat/completions" if self.chat else "/completions"))

    @property
    def address(self) -> str:
        """The address without its query, which may hold a secret."""
        return str(self.url().copy_with(query=None, fragment=None))

    def identity(self) -> Mapping[str, Any]:
        """The model's name and only a digest of its address, since files get shared."""
        return {"model": self.name, "endpoint": digest(self.address)}

    def shown(self, prompt: Prompt) -> str:
        if isinstance(prompt, str):
            return prompt
        if len(prompt) == 1:
            return prompt[0]["content"]
        return "\n\n".join(f"[{turn['role']}]\n{turn['content']}" for turn in prompt)

    def count_tokens(self, text: str) -> int:
        return len(text)

    def room_tokens(self, prompt: Prompt) -> float:
        return math.inf

    def answer(self, requests: Sequence[Request], deliver: Deliver, done: Container[int] = ()) -> None:
        waiting = [index for index in range(len(requests)) if index not in done]
        if waiting:
            chosen = [requests[index] for index in waiting]
            _Session(self).answer(chosen, lambda place, reply: deliver(waiting[place], reply))


class _Failure(Exception):
    """One try that went wrong. It has a `remedy` if it suggests that the server was named wrongly."""

    def __init__(self, cause: str, *, retry: bool = True, remedy: str = "") -> None:
        super().__init__(cause)
        self.retry, self.remedy = retry, remedy


class _StillThinking(_Failure):
    """The token limit came before a reasoning model's answer was whole."""


class _Session:
    """What the workers of one run share: a pause that was asked for, the server's health and its quirks."""

    def __init__(self, server: Server) -> None:
        self.server, self.url, self.key = server, server.url(), _api_key(server.url())
        self.tls = httpx.create_ssl_context()
        self.closed = threading.Event()
        self.paused_until = 0.0
        self.has_answered = False
        self.failures_in_a_row = 0
        self.limit_field = "max_tokens"
        self.refused: frozenset[str] = frozenset()
        self.taken: frozenset[str] = frozenset()
        self.thinks = False

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        finished: queue.SimpleQueue[tuple[int, Reply | Exception]] = queue.SimpleQueue()

        def work(index: int) -> None:
            try:
                finished.put((index, self._ask(requests[index])))
            except Exception as error:
                finished.put((index, error))

        def collect() -> None:
            index, reply = finished.get()
            if isinstance(reply, Exception):
                raise reply
            deliver(index, reply)

        # A request starts only when an earlier one is saved, so a kill loses just those in flight.
        # The threads are daemons so that Ctrl-C does not wait for a server that hangs.
        try:
            for index in range(len(requests)):
                if index >= self.server.concurrency:
                    collect()
                threading.Thread(target=work, args=(index,), daemon=True).start()
            for _ in range(min(len(requests), self.server.concurrency)):
                collect()
        finally:
            self.closed.set()

    def _ask(self, request: Request) -> Reply:
        if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            return Reply(error=f"not asked, after {MAX_FAILURES_IN_A_ROW} requests in a row had failed")
        tries = 0
        while True:
            try:
                reply = self._try(request)
            except _Failure as failure:
                if failure.retry and tries < self.server.retries:
                    self.closed.wait(min(30, FIRST_PAUSE_SECONDS * 2**tries))
                    tries += 1
                    continue
                if failure.remedy and not self.has_answered:
                    raise InputError(str(failure), failure.remedy, path=self.server.address) from None
                self.failures_in_a_row += failure.retry
                return Reply(error=str(failure))
            self.has_answered, self.failures_in_a_row = True, 0
            return reply

    def _try(self, request: Request) -> Reply:
        while (pause := self.paused_until - time.monotonic()) > 0 and not self.closed.is_set():
            if pause > MAX_PAUSE_SECONDS:
                raise _Failure(f"the server asks for a pause of over {MAX_PAUSE_SECONDS} s", retry=False)
            self.closed.wait(pause)
        if self.thinks:  # A stop would end the thinking too.
            return self._reply(request, request.max_new_tokens + THINKING_TOKENS, ())
        try:
            reply = self._reply(request, request.max_new_tokens, request.stop)
        except _StillThinking:
            self.thinks = True
            return self._try(request)
        if request.stop != request.firm_stop and not (reply.cut or has_begun(reply.text)):
            # The server stopped at a line end or a danda before the answer had begun.
            return self._reply(request, request.max_new_tokens, request.firm_stop)
        return reply

    def _reply(self, request: Request, max_tokens: int, stop: tuple[str, ...]) -> Reply:
        optional: dict[str, Any] = {"temperature": request.temperature}
        if request.temperature:
            optional |= {"seed": request.seed, **_WHOLE_DISTRIBUTION}
            optional |= {name: value for name in ("top_k", "top_p") if (value := getattr(request, name))}
        sampling = [*optional]
        if request.top_p and request.temperature not in (0, 1):
            optional |= _TEMPERATURE_FIRST
        if stop:
            optional["stop"] = list(stop[:_MOST_STOPS])
        if self.server.chat:
            optional |= _NO_THINKING
        required = {"model": self.server.name, "messages" if self.server.chat else "prompt": request.prompt}
        body, refused = self._accepted(required, max_tokens, optional)
        left_out = tuple(name for name in sampling if name in refused)
        return replace(self._read(body, request, max_tokens), left_out=left_out)

    def _accepted(
        self, required: Mapping[str, Any], max_tokens: int, optional: Mapping[str, Any]
    ) -> tuple[str, frozenset[str]]:
        """The body of a successful reply, and the `optional` fields that had to be left out to get it."""
        refused, limit_field, is_repeat = self.refused, self.limit_field, False
        while True:
            sent = {name: value for name, value in optional.items() if name not in refused}
            response, body = self._post({**required, limit_field: max_tokens, **sent})
            status = response.status_code
            if response.is_success or _garbled_answer(body):
                self.refused |= refused
                self.taken |= {*sent}
                if limit_field == _NEWER_LIMIT:
                    self.limit_field = limit_field
                return body, refused
            if status not in (400, 422) or _OVERFLOW.search(body):
                break
            may_rename = self.server.chat and limit_field != _NEWER_LIMIT
            if may_rename and _NEWER_LIMIT in body and _UNSUPPORTED.search(body):
                limit_field = _NEWER_LIMIT
                continue
            unusual = [name for name in sent if name in _NOT_IN_OPENAI_API]
            named = [name for name in sent if re.search(rf"\b{name}\b", body)]
            if unusual and not (named or is_repeat):  # A gateway gives its passing troubles this status too.
                is_repeat = True
                continue
            untried = [name for name in unusual if name not in self.taken]
            # A refusal may quote the whole request, so the unusual fields go first.
            if not (blamed := [name for name in named if name in unusual] or named or untried):
                break
            refused |= {*blamed}
        retry = status >= 500 or status in _WORTH_RETRYING
        if retry:
            pause = retry_after_seconds(response.headers.get("Retry-After", ""))
            self.paused_until = max(self.paused_until, time.monotonic() + pause)
        cause = f"HTTP {status}: {self._quote(body)}".removesuffix(": ")
        raise _Failure(cause, retry=retry, remedy=_SET_UP_REMEDIES.get(status, ""))

    def _post(self, payload: Mapping[str, Any]) -> tuple[httpx.Response, str]:
        """The reply to one request. A cancelled task bounds its time, since httpx bounds only each read."""
        try:
            return asyncio.run(self._post_in_time(payload))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            remedy = "Check --endpoint, and that the server is running."
            raise _Failure(f"cannot connect ({self._quote(str(error))})", remedy=remedy) from None
        except TimeoutError:
            raise _Failure(f"no reply within {self.server.timeout_seconds:g} s") from None
        except httpx.HTTPError as error:
            raise _Failure(f"the connection broke ({self._quote(str(error))})") from None

    async def _post_in_time(self, payload: Mapping[str, Any]) -> tuple[httpx.Response, str]:
        client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self.key}"} if self.key else None,
            # A connection that never opens is told apart, since it means a wrong address.
            timeout=httpx.Timeout(None, connect=0.9 * self.server.timeout_seconds),
            verify=self.tls,
            follow_redirects=False,  # The key is for this address alone.
            trust_env=self.url.host not in ("localhost", "127.0.0.1", "::1"),  # A proxy cannot reach these.
        )
        body = bytearray()
        async with (
            client,
            asyncio.timeout(self.server.timeout_seconds),
            client.stream("POST", self.url, json=payload) as response,
        ):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise _Failure(f"the reply is over {MAX_REPLY_BYTES >> 20} MiB", retry=False)
        return response, body.decode("utf-8", "replace")

    def _read(self, body: str, request: Request, max_tokens: int) -> Reply:
        if not body.strip():
            raise _Failure("the reply is empty")
        try:
            if garbled := _garbled_answer(body):
                return Reply(self._hide_key(garbled))
            document = parse_json(body)
            choice = document["choices"][0]
            ending = choice.get("finish_reason")
            message = choice["message"] if self.server.chat else {"content": choice["text"]}
            text = message.get("refusal") or message.get("content")
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            details = (document.get("usage") or {}).get("completion_tokens_details") or {}
            thought = (
                message.get("reasoning_content")
                or message.get("reasoning")
                or details.get("reasoning_tokens")
            )
        except InputError:
            raise _Failure(f"the reply is broken JSON: {self._quote(body)}") from None
        except (LookupError, TypeError, AttributeError):
            raise _Failure(f"the reply holds no answer: {self._quote(body)}") from None
        if ending in _GIVEN_UP:
            raise _Failure(f"the server gave up on the answer (finish_reason {ending!r})")
        if isinstance(text, str) and (inline := _THOUGHT.match(text)):
            thought, text = inline[0], text[inline.end() :]
        has_own_budget = max_tokens > request.max_new_tokens
        if (thought or text is None) and ending in _AT_LIMIT and not (text and has_own_budget):
            cause = (
                f"the model spent all its {max_tokens:,} tokens on thinking. Turn its reasoning off on the "
                "server, or raise --max-new-tokens."
            )
            raise _StillThinking(cause, retry=False)
        if not isinstance(text, str):
            raise _Failure(f"the reply holds no answer: {self._quote(body)}")
        served_by = document.get("model")
        return Reply(
            self._hide_key(text),
            cut=ending in _AT_LIMIT and request.answer_end(text) is None,
            served_by=self._quote(served_by) if isinstance(served_by, str) else None,
            thought=bool(thought),
        )

    def _quote(self, text: str) -> str:
        return one_line(self._hide_key(text))

    def _hide_key(self, text: str) -> str:
        """The text without the key. Servers echo one that they refuse, sometimes with escaped slashes."""
        if len(self.key) < _SHORTEST_SECRET_CHARS:
            return text
        return text.replace(self.key, "[key]").replace(self.key.replace("/", "\\/"), "[key]")


def _garbled_answer(body: str) -> str:
    """What the model wrote, if the server's error is only that it was not text. It counts as an answer."""
    with suppress(InputError):
        if (found := _STRAY_BYTE.search(body)) and "\ufffd" in (text := parse_json(f'"{found[1]}"')):
            return str(text)
    return ""


def _api_key(url: httpx.URL) -> str:
    """The key for this address: OpenAI's for OpenAI where it is set, or else saslm's, or else none."""
    is_openai = (url.scheme, url.host, url.port) == OPENAI_ORIGIN
    wants_none = os.environ.get(KEY_VARIABLE) == ""
    has_openai_key = is_openai and os.environ.get(OPENAI_KEY_VARIABLE) and not wants_none
    variable = OPENAI_KEY_VARIABLE if has_openai_key else KEY_VARIABLE
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no key has", "Set it again.")
    return key


def retry_after_seconds(header: str) -> float:
    """The pause that a Retry-After header asks for, as seconds or as a date; 0 if it cannot be read."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0.0
    return seconds if 0 < seconds < math.inf else 0.0
