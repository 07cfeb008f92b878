import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from browsing import SECRET
from playwright.sync_api import sync_playwright
from servers import answers, eventually, free_port

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Served(httpx.Client):
    """A running server, and a client of its API."""

    def __init__(self, process, port, log):
        super().__init__(base_url=f"http://127.0.0.1:{port}", timeout=60)
        self.process, self.address, self.log = process, f"http://127.0.0.1:{port}", log

    def say(self, message, thread=None):
        response = self.post("/api/chat", json={"message": message, "thread": thread})
        assert response.status_code == 200, response.text
        return response.json()

    def history(self, thread):
        return self.post("/api/history", json={"thread": thread}).raise_for_status().json()["turns"]


@pytest.fixture
def serving(environment, tmp_path):
    """Run a server's command, which ends in the option that takes the port."""

    @contextmanager
    def serving(*command, cwd=tmp_path, env=environment):
        port = free_port()
        with (
            (log := tmp_path / f"{port}.log").open("wb") as output,
            subprocess.Popen(
                [*command, str(port)], cwd=cwd, env=env, stdin=subprocess.DEVNULL, stderr=output
            ) as process,
            Served(process, port, log) as served,
        ):
            try:
                eventually(lambda: process.poll() is not None or answers(f"{served.address}/_stcore/health"), 600)
                assert process.poll() is None, "the server didn't start"
                yield served
            finally:
                process.terminate()
                print(log.read_text())
        assert "Traceback" not in log.read_text()

    return serving


@pytest.fixture
def serve(serving, program, environment):
    """Start `parceldesk serve` with these variables, until the test ends."""
    with ExitStack() as stack:
        yield lambda **variables: stack.enter_context(
            serving(program, "serve", "--port", env=environment | {"PARCELDESK_STAFF_SECRET": SECRET} | variables)
        )


@pytest.fixture(scope="module")
def _chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def browser(_chromium):
    yield _chromium
    for context in _chromium.contexts:
        context.close()
