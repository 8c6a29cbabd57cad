import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import httpx2
from fastapi import FastAPI

from newsweave.cli.serving import Server, address, bind
from newsweave.config.settings import Settings
from scripts.processes import spare_port


def test_requests_beyond_the_threads_wait_and_are_all_answered():
    app, settings, room = FastAPI(), Settings(port=spare_port()), threading.Semaphore(2)

    @app.get("/")
    def finds_room() -> bool:
        if found := room.acquire(blocking=False):
            time.sleep(0.05)
            room.release()
        return found

    # The server would otherwise tune the test's own interpreter.
    with patch("newsweave.cli.serving.gc"), patch("sys.setswitchinterval"):
        server = Server(app, threading.Event(), threads=2)
    with bind(settings) as listener, httpx2.Client() as http, ThreadPoolExecutor(9) as pool:
        listener.listen()
        pool.submit(server.run, [listener])
        try:
            replies = list(pool.map(http.get, [address(settings, listener)] * 8))
        finally:
            server.should_exit = True
    assert [reply.json() for reply in replies] == [True] * 8
