"""Servers for the tests to talk to, all on loopback."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from uuid import uuid4

import httpx
import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    """Wait until it holds, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.1)
    return value


def answers(url):
    try:
        return httpx.get(url).is_success
    except httpx.HTTPError:
        return False


class Daemon:
    """A real server that a test may freeze, kill and start again, always on the same port."""

    def __init__(self, command, probe, **variables):
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.command, self.probe = [str(word).format(port=self.port) for word in command], probe
        self.variables = {name: str(value).format(port=self.port) for name, value in variables.items()}
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, env=os.environ | self.variables, start_new_session=True, **quiet)
        eventually(lambda: answers(self.address + self.probe))

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def kill(self):
        if self.process:
            self.signal(signal.SIGKILL)
            self.process.wait()
            self.process = None


@contextmanager
def stand_in(answer):
    """Serve `answer(request)`, which returns a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body * (self.command != "HEAD"))

        do_GET = do_POST = do_HEAD = handle_any

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size, block_on_close = 64, False

        def handle_error(self, *_):  # a client that has given up
            pass

    with Server(("127.0.0.1", 0), Handler) as running:
        Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}"
        finally:
            running.shutdown()


class Postgres:
    """A cluster of the tests' own, in a temporary folder."""

    def __enter__(self):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert found, "install PostgreSQL, so that initdb is on PATH"
        self.programs, self.folder, self.port = Path(found).parent, tempfile.mkdtemp(), free_port()
        self.user = "postgres" if getpass.getuser() == "root" else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self.folder}/log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def new_database(self):
        server, name = f"postgresql://test@127.0.0.1:{self.port}", f"test_{uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"
