import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest


@pytest.fixture
def serving(environment, tmp_path):
    """Run a server's command, which ends in the option that takes the port, and yield its address."""

    @contextmanager
    def serving(*command, cwd=tmp_path, env=environment):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with subprocess.Popen([*command, str(port)], cwd=cwd, env=env, stdin=subprocess.DEVNULL) as server:
            try:
                deadline = time.monotonic() + 600
                while True:
                    assert server.poll() is None and time.monotonic() < deadline, "the server didn't start"
                    try:
                        httpx.get(f"http://127.0.0.1:{port}/_stcore/health").raise_for_status()
                        break
                    except httpx.HTTPError:
                        time.sleep(0.2)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()

    return serving
