"""What the benchmark scripts share: one Ollama, the two test models, a scratch folder and a chat to time."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from score import NOW, Json

from parceldesk.loading import DEMO
from parceldesk.ollama.models import CHAT, EMBED, Models
from parceldesk.ollama.server import running_ollama
from parceldesk.settings import read_settings

PROGRAM = str(Path(sys.executable).with_name("parceldesk"))


@contextmanager
def workbench() -> Iterator[tuple[Path, Models]]:
    settings = read_settings()
    with running_ollama(settings.ollama_host, settings.cache) as host, tempfile.TemporaryDirectory() as scratch:
        models = Models(host, settings.cache)
        os.environ |= {"OLLAMA_HOST": host, "PARCELDESK_NOW": NOW}
        for choice in (CHAT, EMBED):
            models.provide(os.environ.setdefault(choice.variable, choice.substitute), choice)
        yield Path(scratch), models


def use_company(folder: Path, source: Path = DEMO) -> Path:
    """Copy a company to a folder, and have the next commands use it, with a home of its own."""
    shutil.copytree(source, folder)
    os.environ |= {"PARCELDESK_COMPANY": str(folder), "PARCELDESK_HOME": f"{folder}-home"}
    return folder


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def measured_run(*command: str) -> tuple[float, float]:
    """Return a command's seconds and its peak memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


class Chat(subprocess.Popen):
    def __init__(self) -> None:
        super().__init__([PROGRAM, "chat", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def say(self, thread: object, message: str) -> Json:
        print(json.dumps({"thread": str(thread), "message": message}), file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())
