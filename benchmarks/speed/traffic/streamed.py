"""The cost of interactions that wait in Kafka, to Newsweave and to the baseline."""

import asyncio
import json
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select

from benchmarks.cluster.publisher import until
from benchmarks.cluster.timings import cpu_seconds
from benchmarks.speed.traffic.events import Item
from newsweave.config.settings import Settings
from newsweave.events.inputs import INTERACTIONS_IN
from newsweave.runtime.kafka.broker import Broker
from newsweave.storage.database import Database, postgresql_engine
from newsweave.storage.tables.runtime import offsets
from scripts.processes import SERVERS, Process, spare_port
from scripts.servers import Kafka, Postgres
from scripts.stack import COMMAND, addresses, environment

SERVICES = ("ingest", "relay", "profiles")
BASELINE_SECONDS = 600


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def produce(broker: Broker, events: Sequence[Item]) -> None:
    """One message an interaction, keyed by its reader."""

    async def send() -> None:
        await broker.create_topics([INTERACTIONS_IN])
        async with broker.producer() as producer:
            for event in events:
                value, key = json.dumps(event).encode(), event["reader_id"].encode()
                await producer.send(broker.named(INTERACTIONS_IN.name), value, key)
            await producer.flush()

    asyncio.run(send())


def faust_cost(folder: Path, kafka: Kafka, events: Sequence[Item]) -> Cost:
    server, name = kafka.addresses["PLAINTEXT"], f"faust-{time.time_ns()}"
    broker = Broker(Settings(kafka_servers=server, kafka_prefix=name))
    produce(broker, events)
    agent = [SERVERS / "faust/bin/python", Path(__file__).with_name("faust_agent.py")]
    topic = [server, broker.named(INTERACTIONS_IN.name), broker.settings.kafka_partitions]
    command = list(map(str, [*agent, *topic, len(events), folder / name]))
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=BASELINE_SECONDS)
    return Cost(**json.loads((folder / name / "cost.json").read_text()))


class Pipeline:
    """The services that an interaction passes through."""

    def __init__(self, folder: Path, postgres: Postgres, kafka: Kafka, stack: ExitStack) -> None:
        settings = addresses(postgres, kafka) | {"llm_enabled": False, "kafka_session_seconds": 30}
        self._broker = Broker(Settings(**settings))
        self._database = Database(postgresql_engine(str(settings["database_url"])))
        stack.callback(self._database.engine.dispose)
        subprocess.run([COMMAND, "migrate"], env=environment(settings), check=True, capture_output=True)
        self._processes: dict[str, Process] = {"PostgreSQL": postgres}
        for name in SERVICES:
            variables = environment(settings | {"port": (port := spare_port())})
            process = Process([COMMAND, "run", name], port, folder / f"{name}.log", env=variables, cwd=folder)
            self._processes[name] = stack.enter_context(process)

    def cpu_seconds(self, events: Sequence[Item]) -> dict[str, float]:
        """By process, until profiles has committed them. As for the baseline, they wait in Kafka first."""
        target, ingest = self._handled() + len(events), self._processes["ingest"]
        os.kill(ingest.pid, signal.SIGSTOP)
        try:
            produce(self._broker, events)
            before = {name: cpu_seconds(each) for name, each in self._processes.items()}
        finally:
            os.kill(ingest.pid, signal.SIGCONT)
        until(lambda: self._handled() >= target)
        return {name: cpu_seconds(each) - before[name] for name, each in self._processes.items()}

    def _handled(self) -> int:
        with self._database.transaction() as tx:
            total = select(func.sum(offsets.c.position + 1)).where(offsets.c.consumer == "profiles")
            return int(tx.value(total) or 0)
