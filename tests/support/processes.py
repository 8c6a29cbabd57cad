"""The installed command, and small servers on loopback."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2

from scripts.processes import spare_port
from tests.support.system import Api, eventually

COMMAND = str(Path(sys.executable).with_name("newsweave"))


def environment(**settings):
    return os.environ | {f"NEWSWEAVE_{name.upper()}": str(value) for name, value in settings.items()}


def newsweave(*arguments, cwd=None, **settings):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=environment(**settings), timeout=600
    )


class Server(Api):
    """`newsweave up` as its own process."""

    def __init__(self, folder, *arguments, **settings):
        port = spare_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(httpx2.Client(base_url=self.url, timeout=60))
        self._command = [COMMAND, "up", "--data-dir", "data", "--port", str(port), *map(str, arguments)]
        self._options = {"cwd": folder, "env": environment(**settings)}

    def __enter__(self):
        self.process = subprocess.Popen(self._command, **self._options)
        try:
            eventually(self._is_ready, 1200)
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.__enter__()

    def _is_ready(self):
        assert self.process.poll() is None, "the server exited"
        with suppress(httpx2.TransportError):
            return self.http.get("/readyz").status_code == 200
        return False


@contextmanager
def stub_server(answer):
    """Yields a URL. `answer(request, body)` gives each reply's status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self, self.rfile.read(int(self.headers.get("content-length", 0))))
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
