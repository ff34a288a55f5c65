"""`transformers serve` on this machine, from a virtual environment that holds requirements.txt."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from labkit.model.live import ModelServer, ModelUnavailable


@contextmanager
def serving(environment: Path, model: str) -> Iterator[ModelServer]:
    """A server that has loaded the model, downloading it if need be. It stops when the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = ModelServer(f"http://127.0.0.1:{port}/v1", model, patience=900)
    options = f"--device cpu --dtype bfloat16 --host 127.0.0.1 --port {port}".split()
    command = [str(environment / "bin" / "transformers"), "serve", model, *options]
    env = {**os.environ, "OMP_NUM_THREADS": "1"}
    with TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log, env=env) as process:
        try:
            deadline = time.monotonic() + server.patience
            while not _answers(server):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"The server did not start:\n{log.read().decode(errors='replace')}")
                time.sleep(0.5)
            yield server
        finally:
            process.terminate()  # it stops its own workers


def about(environment: Path, model: str) -> dict[str, str]:
    """The revision of the downloaded model, and the versions of what runs it."""
    script = (
        "import sys; from pathlib import Path; from importlib.metadata import version;"
        "from huggingface_hub import try_to_load_from_cache as cached;"
        "print(Path(cached(sys.argv[1], 'config.json')).parent.name, *map(version, sys.argv[2:]))"
    )
    packages = ["transformers", "torch"]
    found = subprocess.check_output([environment / "bin/python", "-c", script, model, *packages], text=True)
    return dict(zip(["revision", *packages], found.split(), strict=True))


def _answers(server: ModelServer) -> bool:
    try:
        server.ask("Hello", max_tokens=1)
    except ModelUnavailable:
        return False
    return True
