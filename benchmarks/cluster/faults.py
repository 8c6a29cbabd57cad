"""Breaks a cluster in a seeded order while traffic flows."""

import json
import os
import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.cluster.publisher import Publisher
from benchmarks.cluster.workload import Send
from scripts.processes import Process
from scripts.servers import Kafka, Postgres
from scripts.stack import Stack

FROZEN_SECONDS = 5
# Short enough for a frozen replica to lose its partitions.
SESSION_SECONDS = 4
Meanwhile = Callable[[], None]


class FlakyLlm(ThreadingHTTPServer):
    """A chat server whose one reply is a theme, and which can be made to answer 503."""

    class Handler(BaseHTTPRequestHandler):
        server: "FlakyLlm"

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            status = 503 if self.server.down else 200
            self.server.answers[status] += 1
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": "World news"}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.down = False
        self.answers: Counter[int] = Counter()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: object) -> None:
        """Its clients get killed."""


class Saboteur:
    """Each fault calls `meanwhile`, which lets more traffic in, before it mends what it broke."""

    def __init__(self, stack: Stack, postgres: Postgres, kafka: Kafka, llm: FlakyLlm, seed: int) -> None:
        self._stack = stack
        self._llm = llm
        self._chance = random.Random(seed)
        self._killable = {name: list(replicas) for name, replicas in stack.replicas.items()}
        self.faults: dict[str, Callable[[Meanwhile], None]] = {
            **{f"kill {name}": partial(self._kill, name) for name in stack.replicas},
            "restart the broker": partial(self._restart, kafka),
            "restart the database": partial(self._restart, postgres),
            "LLM outage": self._cut_llm,
            "add and drain a replica": self._rebalance,
            "freeze a replica": self._freeze,
        }

    def run(self, names: Sequence[str], publisher: Publisher, sends: Sequence[Send]) -> None:
        """Spreads the sends over the faults, and returns once everything is mended and handled."""
        shares = 2 * len(names)
        pending = [
            sends[len(sends) * number // shares : len(sends) * (number + 1) // shares]
            for number in range(shares)
        ]
        with ThreadPoolExecutor(1) as sender, ThreadPoolExecutor(1) as reader:
            calls = []

            def let_traffic_in() -> None:
                calls.extend(sender.submit(publisher.send, send) for send in pending.pop(0))
                calls.append(reader.submit(publisher.get, f"/v1/readers/reader-{len(pending)}/feed"))
                time.sleep(self._chance.uniform(0.1, 0.6))

            for name in self._chance.sample(names, len(names)):
                # What a fault interrupts must have been accepted, so the client first catches up.
                for call in calls:
                    call.result()
                let_traffic_in()
                self.faults[name](let_traffic_in)
            for call in calls:
                call.result()
        for process in self._stack.processes:
            process.wait()
        publisher.settle()

    def _kill(self, service: str, meanwhile: Meanwhile) -> None:
        victim = self._chance.choice(self._killable[service])
        victim.wait()
        victim.crash()
        meanwhile()
        victim.start()

    def _restart(self, server: Process, meanwhile: Meanwhile) -> None:
        server.crash()
        meanwhile()
        server.start()
        server.wait()

    def _cut_llm(self, meanwhile: Meanwhile) -> None:
        """It stays down while the next faults strike."""
        self._llm.down = True
        meanwhile()
        refused = self._llm.answers[503]

        def mend() -> None:
            while self._llm.answers[503] < refused + 2:
                time.sleep(0.1)
            self._llm.down = False

        threading.Thread(target=mend, daemon=True).start()

    def _rebalance(self, meanwhile: Meanwhile) -> None:
        service = self._chance.choice(["themes", "relations", "ingest", "ranking"])
        extra = self._stack.add_replica(service)
        extra.wait(lambda: "has partitions" in extra.log.read_text())
        meanwhile()
        if status := extra.stop():
            raise RuntimeError(f"{service} left with status {status}")
        self._stack.replicas[service].remove(extra)
        extra.log.unlink()

    def _freeze(self, meanwhile: Meanwhile) -> None:
        victim = self._chance.choice(self._killable["profiles"])
        victim.wait()
        os.kill(victim.pid, signal.SIGSTOP)
        try:
            meanwhile()
            time.sleep(FROZEN_SECONDS)
        finally:
            os.kill(victim.pid, signal.SIGCONT)
