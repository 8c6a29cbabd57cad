"""PostgreSQL and Apache Kafka as child processes on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import psycopg

from scripts.processes import SERVERS, Missing, Process, program, spare_port


class Postgres(Process):
    def __init__(self, logs: Path, volume: Path | None = None) -> None:
        initdb, postgres = program("initdb"), program("postgres")
        # It refuses to run as root, so it needs a folder that another user can reach.
        self._folder = Path(mkdtemp(prefix="newsweave-postgres-", dir=volume))
        self._password = secrets.token_hex(16)
        (self._folder / "password").write_text(self._password)
        options: dict[str, Any] = {"cwd": self._folder}
        if os.geteuid() == 0:
            shutil.chown(self._folder, "nobody")
            options["user"] = "nobody"
        create = [
            "-Ddata",
            "-Unewsweave",
            "--pwfile=password",
            "-Ascram-sha-256",
            "-EUTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run([initdb, *create], check=True, capture_output=True, **options)
        port = spare_port()
        command = [postgres, "-Ddata", "-h127.0.0.1", f"-p{port}", "-N300", "--unix_socket_directories="]
        super().__init__(command, port, logs / "postgres.log", **options)

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self._folder)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://newsweave:{self._password}@127.0.0.1:{self.port}/{database}"

    def is_ready(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False

    def new_database(self) -> str:
        """Returns its URL."""
        name = f"newsweave_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def empty(self, url: str) -> None:
        name = url.rpartition("/")[2]
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
            connection.execute(f"CREATE DATABASE {name}")

    def crash(self) -> None:
        """No checkpoint and no goodbye, so the next start recovers from the write-ahead log."""
        self.stop(signal.SIGQUIT)


class Quorum(NamedTuple):
    """The controllers of one Kafka cluster."""

    cluster_id: str
    ports: Sequence[int]

    @classmethod
    def of(cls, size: int) -> "Quorum":
        cluster_id = urlsafe_b64encode(secrets.token_bytes(16)).decode().rstrip("=")
        return cls(cluster_id, [spare_port() for _ in range(size)])


class Kafka(Process):
    """One KRaft node. `listeners` gives the protocol of each further one; `users` are SCRAM logins.

    With a `quorum` it is the `node`th of several, counted from 1.
    """

    stop_signal = signal.SIGKILL

    def __init__(
        self,
        folder: Path,
        listeners: Sequence[str] = (),
        properties: Mapping[str, object] = {},
        users: Mapping[str, str] = {},
        quorum: Quorum | None = None,
        node: int = 1,
    ) -> None:
        if not (SERVERS / "kafka").is_dir():
            raise Missing("Kafka is not installed; `make servers` installs it")
        quorum = quorum or Quorum.of(1)
        self.node = node
        ports = {name: spare_port() for name in ("PLAINTEXT", *listeners)} | {
            "CONTROLLER": quorum.ports[node - 1]
        }
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
        settings = {
            "process.roles": "broker,controller",
            "node.id": node,
            "log.dirs": folder / f"kafka-{node}",
            "listeners": ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "controller.listener.names": "CONTROLLER",
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace('CONTROLLER', 'PLAINTEXT')}" for name in ports
            ),
            "controller.quorum.voters": ",".join(
                f"{number}@127.0.0.1:{port}" for number, port in enumerate(quorum.ports, 1)
            ),
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": len(quorum.ports),
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 6000,
            "log.cleaner.dedupe.buffer.size": 2**24,
            "log.index.size.max.bytes": 2**20,
            **properties,
        }
        config = folder / f"kafka-{node}.properties"
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        java = [
            program("java"),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{SERVERS}/kafka/*",
        ]
        logins = [f"--add-scram=SCRAM-SHA-512=[name={name},password={word}]" for name, word in users.items()]
        formatting = [
            "kafka.tools.StorageTool",
            "format",
            f"--cluster-id={quorum.cluster_id}",
            f"--config={config}",
            *logins,
        ]
        subprocess.run([*java, *formatting], check=True, capture_output=True)
        super().__init__([*java, "kafka.Kafka", config], ports["PLAINTEXT"], folder / f"kafka-{node}.log")
        self._starts = 0

    def start(self) -> None:
        self._starts = self._times_started()
        super().start()

    def is_ready(self) -> bool:
        return self._times_started() > self._starts

    def _times_started(self) -> int:
        return self.log.read_bytes().count(b"Kafka Server started") if self.log.exists() else 0


@contextmanager
def kafka_cluster(folder: Path, size: int, absent: int = 0) -> Iterator[list[Kafka]]:
    """Each node is a broker and a controller. The last `absent` ones are left for the caller to start."""
    quorum = Quorum.of(size)
    nodes = [Kafka(folder, quorum=quorum, node=number + 1) for number in range(size)]
    with ExitStack() as running:
        for node in nodes:
            running.push(node)
        # None is ready before most of them run.
        for step in (Kafka.start, Kafka.wait):
            for node in nodes[: size - absent]:
                step(node)
        yield nodes
