"""What the benchmark scripts share: one Ollama, the two test models, a scratch folder and a chat to time."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from score import NOW, Json

from parceldesk.settings import read_settings
from parceldesk.setup.folders import DEMO
from parceldesk.setup.ollama.models import CHAT, EMBED, Models
from parceldesk.setup.ollama.server import running_ollama

SECRET = "the-benchmarks-own-secret"
LOOKUPS = ("track", "quote", "arrival", "route", "services")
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


def read_cases(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


class Server(subprocess.Popen):
    """`parceldesk serve`, with no rate limits: all of a benchmark's customers have one address."""

    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.address, timeout=120)
        own = {"PARCELDESK_MESSAGE_RATE": "off", "PARCELDESK_TRACKING_RATE": "off", "PARCELDESK_STAFF_SECRET": SECRET}
        super().__init__([PROGRAM, "serve", "--no-browser", "--port", str(self.port)], env=os.environ | own)
        while self.poll() is None:
            try:
                self.client.get("/_stcore/health")
                return
            except httpx.TransportError:
                time.sleep(0.05)
        sys.exit("The server didn't start")

    def __exit__(self, *error: object) -> None:
        self.terminate()
        super().__exit__(*error)

    def say(self, thread: str | None, message: str) -> Json:
        return self.client.post("/api/chat", json={"thread": thread, "message": message}).raise_for_status().json()


class Chat(subprocess.Popen):
    def __init__(self, program: str = PROGRAM) -> None:
        super().__init__([program, "chat", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def say(self, thread: object, message: str) -> Json:
        print(json.dumps({"thread": str(thread), "message": message}), file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())
