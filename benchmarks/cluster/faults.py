"""Breaks a cluster in a seeded order while traffic flows."""

import json
import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.cluster.losses import Losses, Meanwhile
from benchmarks.cluster.traffic import Traffic
from newsweave.cli.services import RELAY, SERVICES
from scripts.processes import Process
from scripts.servers import Kafka, Postgres
from scripts.stack import Stack

FROZEN_SECONDS = 5
# Short enough for a frozen replica to lose its partitions.
SESSION_SECONDS = 4
# A run of more faults than these begins again, so those that lose data come first.
FAULTS = (
    "lose a leader",
    "recreate a topic",
    "restore a backup",
    "expire unread events",
    "recreate an input topic",
    "restart the brokers",
    "restart the database",
    "freeze a replica",
    "LLM outage",
    "add and drain a replica",
    *(f"kill {name}" for name in (RELAY, *SERVICES)),
)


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

    def __init__(
        self, stack: Stack, postgres: Postgres, brokers: Sequence[Kafka], llm: FlakyLlm, seed: int
    ) -> None:
        self._stack = stack
        self._postgres = postgres
        self._brokers = brokers
        self._llm = llm
        self._chance = random.Random(seed)
        self._killable = {name: list(replicas) for name, replicas in stack.replicas.items()}

    def run(self, names: Sequence[str], traffic: Traffic) -> dict[str, int]:
        """Returns what the servers lost, once everything is mended and handled."""
        losses = Losses(self._stack, self._postgres, self._brokers, traffic)
        faults: dict[str, Callable[[Meanwhile], None]] = {
            **{f"kill {name}": partial(self._kill, name) for name in self._killable},
            "lose a leader": losses.lose_leader,
            "recreate a topic": losses.recreate_topic,
            "recreate an input topic": losses.recreate_input_topic,
            "expire unread events": losses.expire_unread,
            "restore a backup": losses.restore,
            "restart the brokers": partial(self._restart, self._brokers),
            "restart the database": partial(self._restart, [self._postgres]),
            "LLM outage": self._cut_llm,
            "add and drain a replica": self._rebalance,
            "freeze a replica": self._freeze,
        }

        def let_traffic_in(*, withdrawing: bool = True) -> None:
            traffic.let_in(withdrawing=withdrawing)
            time.sleep(self._chance.uniform(0.1, 0.6))

        for name in self._chance.sample(names, len(names)):
            # What a fault interrupts must have been accepted, so the client first catches up.
            traffic.await_answers()
            print(f"{time.strftime('%T')} {name}", file=sys.stderr)
            let_traffic_in(withdrawing=False)
            faults[name](let_traffic_in)
        traffic.await_answers()
        for process in self._stack.processes:
            process.wait()
        traffic.publisher.settle()
        return dict(losses.tally)

    def _kill(self, service: str, meanwhile: Meanwhile) -> None:
        victim = self._chance.choice(self._killable[service])
        victim.wait()
        victim.crash()
        meanwhile()
        victim.start()

    def _restart(self, servers: Sequence[Process], meanwhile: Meanwhile) -> None:
        for server in servers:
            server.crash()
        meanwhile()
        for server in servers:
            server.start()
        for server in servers:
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
