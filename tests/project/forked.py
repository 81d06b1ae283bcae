"""Python scripts run in forks of one process that has imported torch and transformers, which take seconds.

Each script still gets a process of its own, with the caller's folder, environment and streams, and imports
saslm afresh. This file is the server and its client too.
"""

import json
import os
import socket
import sys
from contextlib import contextmanager

LIBRARIES = [
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.gpt2.modeling_gpt2",
    "scipy.stats",
    "numpy",
    "rich.console",
    "indic_transliteration.sanscript",
]
STREAMS = [0, 1, 2]


@contextmanager
def programs():
    """A folder for the PATH, whose `saslm` and `python SCRIPT` are quick to start."""
    import shlex
    import subprocess
    import tempfile
    from pathlib import Path

    installed = Path(sys.executable).parent
    if sys.platform != "linux":  # Elsewhere it is unsafe to fork once these libraries are loaded.
        yield installed
        return
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/socket")
        listener.listen()
        client = [sys.executable, "-IS", __file__, "call", address]
        for name, words in {"python": client, "saslm": [*client, str(installed / "saslm")]}.items():
            Path(folder, name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            Path(folder, name).chmod(0o755)
        command = [sys.executable, "-P", __file__, "serve", str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            listener.close()
            try:
                yield Path(folder)
            finally:
                server.kill()


def call(address, *argv):
    with socket.socket(socket.AF_UNIX) as server, server.makefile("rw", encoding="utf-8") as lines:
        server.connect(address)
        socket.send_fds(server, [b"."], STREAMS)
        print(json.dumps([argv, os.getcwd(), dict(os.environ)]), file=lines, flush=True)  # noqa: PTH109
        return int(lines.readline())


def serve(descriptor):
    import gc
    import importlib
    import multiprocessing

    gc.disable()
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    listener = socket.socket(fileno=int(descriptor))
    while True:
        with listener.accept()[0] as client, client.makefile("rw", encoding="utf-8") as lines:
            streams = socket.recv_fds(client, 1, len(STREAMS))[1]
            request = (streams, *json.loads(lines.readline()))
            process = multiprocessing.get_context("fork").Process(target=_run, args=request)
            process.start()
            for stream in streams:
                os.close(stream)
            process.join()
            print(process.exitcode, file=lines)


def _run(streams, argv, folder, environment):
    import runpy
    from pathlib import Path

    for stream, number in zip(streams, STREAMS, strict=True):
        os.dup2(stream, number)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = argv
    sys.path.insert(0, str(Path(argv[0]).resolve().parent))
    runpy.run_path(argv[0], run_name="__main__")


if __name__ == "__main__":
    sys.exit({"call": call, "serve": serve}[sys.argv[1]](*sys.argv[2:]))
