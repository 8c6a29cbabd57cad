"""A disposable cluster without Docker: every service as a process, behind nginx. `make cluster` runs it."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from newsweave.cli.services import RELAY, SERVICES
from newsweave.storage.database import Database, postgresql_engine
from scripts.processes import Missing, Process, program, spare_port
from scripts.servers import Kafka, Postgres

COMMAND = str(Path(sys.executable).with_name("newsweave"))
REPLICAS = {"profiles": 2, "ranking": 2}


@dataclass(frozen=True)
class Launch:
    """The arguments and variables of one `newsweave` process."""

    arguments: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)


LAUNCHES = {"migrate": Launch(["migrate"])} | {name: Launch(["run", name]) for name in (*SERVICES, RELAY)}


def environment(settings: Mapping[str, object], variables: Mapping[str, str] = {}) -> dict[str, str]:
    named = {f"NEWSWEAVE_{name.upper()}": str(value) for name, value in settings.items()}
    return {**os.environ, **variables, **named}


class Stack:
    """`settings` hold for every process, whatever its launch says."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, object],
        launches: Mapping[str, Launch] = LAUNCHES,
        port: int | None = None,
        command: str = COMMAND,
    ) -> None:
        self.folder = folder
        self.replicas: dict[str, list[Process]] = {name: [] for name in launches if name != "migrate"}
        self.settings = {**settings, "host": "127.0.0.1"}
        self._launches = launches
        self._command = command
        port = port or spare_port()
        self.url = f"http://127.0.0.1:{port}"
        nginx = [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
        self._gateway = Process(nginx, port, folder / "gateway.log")

    @property
    def processes(self) -> list[Process]:
        return [process for replicas in self.replicas.values() for process in replicas]

    def __enter__(self) -> "Stack":
        with ExitStack() as failure:
            failure.push(self)
            self.run(self._launches["migrate"])
            for name in self.replicas:
                for _ in range(REPLICAS.get(name, 1)):
                    self.add_replica(name)
            upstreams = [
                f"--upstream={name}=127.0.0.1:{each.port}"
                for name in self.replicas
                for each in self.replicas[name]
            ]
            self.run(
                Launch(
                    [
                        "gateway-config",
                        str(self.folder),
                        f"--listen=127.0.0.1:{self._gateway.port}",
                        *upstreams,
                    ]
                )
            )
            self._gateway.start()
            for process in (*self.processes, self._gateway):
                process.wait()
            failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._gateway.stop()
        for process in self.processes:
            process.crash()

    def open_database(self) -> Database:
        return Database(postgresql_engine(str(self.settings["database_url"])))

    def add_replica(self, name: str) -> Process:
        launch, port = self._launches[name], spare_port()
        log = self.folder / f"{name}-{len(self.replicas[name])}.log"
        environment = self._environment(launch) | {"NEWSWEAVE_PORT": str(port)}
        process = Process([self._command, *launch.arguments], port, log, env=environment, cwd=self.folder)
        self.replicas[name].append(process)
        process.start()
        return process

    def run(self, launch: Launch) -> None:
        subprocess.run(
            [self._command, *launch.arguments],
            env=self._environment(launch),
            cwd=self.folder,
            check=True,
            stdout=sys.__stderr__,
        )

    def _environment(self, launch: Launch) -> dict[str, str]:
        # A killed process leaves its temporary files behind, so they go where they will be removed.
        return environment(self.settings, {**launch.variables, "TMPDIR": str(self.folder)})


@contextmanager
def backing_servers(database_volume: Path | None = None) -> Iterator[tuple[Path, Postgres, Kafka]]:
    with TemporaryDirectory(prefix="newsweave-cluster-") as name:
        folder = Path(name)
        with Postgres(folder, database_volume) as postgres, Kafka(folder) as kafka:
            yield folder, postgres, kafka


def addresses(postgres: Postgres, *brokers: Kafka) -> dict[str, object]:
    """The settings of a new, empty cluster on these servers."""
    url = postgres.new_database()
    return {
        "database_url": url,
        "kafka_servers": ",".join(each.addresses["PLAINTEXT"] for each in brokers),
        "kafka_prefix": url.rpartition("/")[2],
    }


def main(port: int = 8000) -> None:
    """Runs until Ctrl-C, and keeps no data. NEWSWEAVE_* variables reach every service."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with backing_servers() as (folder, postgres, kafka):
            # Without a server, three services would each load an LLM of their own.
            llm = os.environ.get("NEWSWEAVE_LLM_ENABLED", "NEWSWEAVE_LLM_URL" in os.environ)
            settings = addresses(postgres, kafka) | {"kafka_prefix": "newsweave", "llm_enabled": llm}
            with Stack(folder, settings, port=port) as stack:
                typer.echo(
                    f"Serving {stack.url}/ with Kafka on {settings['kafka_servers']}. Logs are in {folder}."
                )
                signal.pause()
    except Missing as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        typer.echo("Stopped.")


if __name__ == "__main__":
    typer.run(main)
