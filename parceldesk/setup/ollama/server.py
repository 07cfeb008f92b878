"""Find an Ollama to use, or start one and stop it afterwards."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import ollama
from filelock import FileLock

from parceldesk.console import notify
from parceldesk.errors import OperatorError
from parceldesk.setup.ollama import keeper

USUAL_HOST = "127.0.0.1:11434"
CONDA_SPEC = "ollama 0.24.* cpu*"
START_SECONDS = 60
OLLAMA_ERRORS = (ConnectionError, httpx.HTTPError, ollama.ResponseError)
UNFINISHED = "download-unfinished"


@contextmanager
def running_ollama(host: str | None, cache: Path, *, may_be_away: bool = False) -> Iterator[str]:
    """Yield the address of the Ollama that was named, is running, or could be started."""
    with _found_or_started(host, cache) as address:
        try:
            if not may_be_away:
                require_answer(address)
            yield address
        except OLLAMA_ERRORS as error:
            if isinstance(error, BrokenPipeError):  # our own output was closed
                raise
            raise OperatorError(f"Ollama failed: {error}\nCheck that it is running, then run again.") from error


def require_answer(host: str) -> None:
    if not answers(host):
        raise ConnectionError(
            f"No Ollama answers at OLLAMA_HOST={host}. Start it there, "
            "or unset OLLAMA_HOST and Parceldesk will start its own."
        )


@contextmanager
def _found_or_started(host: str | None, cache: Path) -> Iterator[str]:
    if host:
        yield host
    elif answers(USUAL_HOST):
        yield USUAL_HOST
    else:
        with started(shutil.which("ollama") or install(cache), cache) as own:
            yield own


def answers(host: str) -> bool:
    try:
        ollama.Client(host, timeout=5).ps()
    except (*OLLAMA_ERRORS, ValueError):
        return False
    return True


def install(cache: Path) -> str:
    """Return conda-forge's Ollama from the cache, installing it the first time."""
    prefix = cache / "ollama"
    done = prefix / "installed"
    with FileLock(cache / "install.lock"):
        if not done.exists():
            notify(f"Installing Ollama from conda-forge into {prefix}")
            try:
                asyncio.run(_install(prefix, cache / "conda"))
            except Exception as error:  # rattler's exceptions share no base class
                raise OperatorError(
                    f"Ollama could not be installed: {error}\nCheck the network and run again, "
                    "or install it from https://ollama.com/download."
                ) from error
            done.touch()
    folders = os.pathsep.join(str(prefix / name) for name in ("bin", "Library/bin"))
    if not (program := shutil.which("ollama", path=folders)):
        raise OperatorError(f"The Ollama in {prefix} is incomplete. Delete that folder and run again.")
    return program


async def _install(prefix: Path, downloads: Path) -> None:
    import rattler  # noqa: PLC0415 - large, and needed once

    records = await rattler.solve(
        ["conda-forge"],
        [CONDA_SPEC],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)


@contextmanager
def started(program: str, cache: Path) -> Iterator[str]:
    """Run Ollama on a port of its own, so that stopping it can't cut off another program."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    environment = {
        "OLLAMA_MODELS": str(cache / "models"),
        **os.environ,
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",  # or it calls ollama.com at every start
    }
    if (cache / UNFINISHED).exists():
        environment["OLLAMA_NOPRUNE"] = "1"  # or it deletes the part that was downloaded
    cache.mkdir(parents=True, exist_ok=True)
    log = cache / "ollama.log"
    command = [sys.executable, "-I", keeper.__file__, program, "serve"]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, env=environment, start_new_session=True
        ) as process,
    ):
        deadline = time.monotonic() + START_SECONDS
        while not answers(host):
            if process.poll() is not None or time.monotonic() > deadline:
                last_words = log.read_text(errors="replace").strip().rpartition("\n")[2] or "it gave no reason"
                raise OperatorError(
                    f"Ollama ({program}) would not start: {last_words}\nIts log is {log}. "
                    "Mend or reinstall it, or set OLLAMA_HOST to one that runs."
                )
            time.sleep(0.03)
        yield host
