"""The flags that name a model that writes: a local checkpoint, or one behind a server."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from saslm.commands.model_options import (
    batch_size_option,
    checkpoint_option,
    load_for_command,
    loading_options,
    tokenizer_option,
)
from saslm.lm.load import check_spec
from saslm.lm.model import LanguageModel
from saslm.lm.server import KEY_VARIABLE, Server
from saslm.lm.spec import ModelSpec

MAX_TIMEOUT_SECONDS = 86_400

restart_option = click.option(
    "--restart", is_flag=True, help="Replace the --out file instead of resuming it."
)

_SERVER = (
    click.option(
        "--endpoint",
        metavar="URL",
        help="An OpenAI-compatible server, such as http://localhost:8000/v1. "
        f"Its key goes in {KEY_VARIABLE}.",
    ),
    click.option("--model", "name", metavar="NAME", help="The model's name on that server."),
    click.option(
        "--concurrency",
        type=click.IntRange(1, 256),
        default=Server.concurrency,
        show_default=True,
        metavar="N",
        help="Most requests at once.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, MAX_TIMEOUT_SECONDS, min_open=True),
        default=Server.timeout_seconds,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for one reply.",
    ),
    click.option(
        "--retries",
        type=click.IntRange(0, 100),
        default=Server.retries,
        show_default=True,
        metavar="N",
        help="Further tries after a request fails.",
    ),
    click.option(
        "--chat/--no-chat",
        default=None,
        help="Use a chat's turns, or plain text.  [default: chat on a server, or with a chat template]",
    ),
)


def respondent_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags. The command gets `source`, checked but not yet loaded, and `chat` and `batch_size`."""

    @wraps(command)
    def with_source(
        checkpoint: str | None,
        tokenizer: str | None,
        loading: dict[str, Any],
        endpoint: str | None,
        name: str | None,
        concurrency: int,
        timeout: float,
        retries: int,
        **options: Any,
    ) -> Any:
        if bool(checkpoint) == bool(endpoint):
            raise click.UsageError("Give either --checkpoint MODEL, or --endpoint URL with --model NAME.")
        if bool(endpoint) != bool(name):
            raise click.UsageError(
                "--endpoint URL and --model NAME go together; a local model is --checkpoint."
            )
        if math.isnan(timeout):
            raise click.UsageError("--timeout is not a number.")
        if endpoint and name:
            server = Server(endpoint, name, options["chat"] is not False, concurrency, timeout, retries)
            return command(source=server, **options)
        spec = ModelSpec(str(checkpoint), tokenizer, **loading)
        check_spec(spec)
        return command(source=spec, **options)

    decorated = loading_options(with_source)
    for option in reversed((checkpoint_option, *_SERVER, tokenizer_option, batch_size_option)):
        decorated = option(decorated)
    return decorated


def source_files(source: ModelSpec | Server) -> list[Path]:
    """What an output must not overwrite."""
    return [] if isinstance(source, Server) else source.files()


def opened(source: ModelSpec | Server) -> LanguageModel | Server:
    return source if isinstance(source, Server) else load_for_command(source)
