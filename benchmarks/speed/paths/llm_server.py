"""Jobs a minute through the queue, the worker and the client, against a mock of an LLM server.

Each job makes one call and nothing else, so the time that checking a narrative takes is left out.
"""

import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from benchmarks.speed.comparison import Comparison
from newsweave.config.settings import Settings
from newsweave.models.llm import Llm
from newsweave.runtime.jobs import Job, JobKind, Kind, enqueue
from newsweave.runtime.worker import build_worker
from newsweave.storage.database import Database, sqlite_engine
from newsweave.storage.schema import migrate
from newsweave.storage.tables.runtime import jobs
from newsweave.storage.transaction import Transaction

TARGET = 20
REPLY_SECONDS = 2
ROOM = 32
ROUNDS = 10


class _Server(ThreadingHTTPServer):
    request_queue_size = 2 * ROOM


class _Handler(BaseHTTPRequestHandler):
    room = threading.Semaphore(ROOM)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        with self.room:
            time.sleep(REPLY_SECONDS)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "News."}}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def measure(_news: Path) -> Iterator[Comparison]:
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = Settings(llm_url=f"http://127.0.0.1:{server.server_port}", llm_model="mock")
        ours, singly = _rate(settings), _rate(settings.model_copy(update={"llm_concurrency": 1}))
        server.shutdown()
    yield Comparison(
        "LLM server", f"{REPLY_SECONDS} s a reply, room for {ROOM}", ours, singly, "jobs/min", TARGET
    )


def _ask(_tx: Transaction, job: Job, llm: Llm) -> None:
    llm.chat([{"role": "user", "content": job.subject}], 200)


def _rate(settings: Settings) -> float:
    count, stopping = ROUNDS * settings.llm_concurrency, threading.Event()
    with TemporaryDirectory() as folder:
        database = Database(sqlite_engine(Path(folder) / "queue.db"))
        migrate(database.engine)
        with database.transaction() as tx:
            enqueue(tx, [Job(Kind.NARRATIVE, f"story {number}") for number in range(count)])
        started = time.perf_counter()
        thread = build_worker(settings, database, [JobKind(Kind.NARRATIVE, _ask)]).start(stopping)
        while _waiting(database):
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        stopping.set()
        thread.join()
        database.engine.dispose()
    return 60 * count / seconds


def _waiting(database: Database) -> int:
    with database.transaction() as tx:
        return int(tx.value(select(func.count()).select_from(jobs)))
