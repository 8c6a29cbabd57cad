"""Run from the repository's root: python -m benchmarks.cluster --help"""

import json
import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NoReturn

import typer

from benchmarks.cluster.faults import FAULTS, FlakyLlm, Saboteur
from benchmarks.cluster.full_disk import MAX_VOLUME_BYTES, full_disk_run
from benchmarks.cluster.outcome import Outcome, embedded_outcome
from benchmarks.cluster.overload import SETTINGS, cluster_overload_run, embedded_overload_run
from benchmarks.cluster.publisher import API_KEYS
from benchmarks.cluster.runs import fault_run, fault_settings, news_run
from benchmarks.cluster.workload import Item, Workload, make_workload
from newsweave.ingest.formats import read_articles
from scripts.processes import SERVERS
from scripts.servers import Kafka, Postgres, kafka_cluster
from scripts.stack import COMMAND, LAUNCHES, Launch, Stack, addresses, backing_servers

BROKERS = 3
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Files = Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="Files of articles.")]
Logs = Annotated[Path | None, typer.Option(help="A folder in which to keep the processes' logs.")]


@app.command()
def news(files: Files, interactions: int = 20_000, feeds: int = 1_000, seed: int = 1) -> None:
    """Compare a cluster with the embedded run, and time it."""
    workload = make_workload(_articles(files), interactions, seed)
    reference = _reference(workload)
    with backing_servers() as (folder, postgres, kafka), _stack(folder, postgres, kafka) as stack:
        report = news_run(stack, {"postgres": [postgres], "kafka": [kafka]}, workload, reference, feeds)
    _conclude(report)


@app.command()
def overload(
    clients: Annotated[int, typer.Option(min=4)] = 128,
    seconds: float = 20,
    embedded: Annotated[bool, typer.Option(help="Load `newsweave up` instead of a cluster.")] = False,
    logs: Logs = None,
) -> None:
    """Send more than can be handled, and check every answer against what was stored."""
    if embedded:
        with TemporaryDirectory() as name, _keeping_logs(Path(name), logs):
            _conclude(embedded_overload_run(Path(name), clients, seconds))
    with (
        backing_servers() as (folder, postgres, kafka),
        _keeping_logs(folder, logs),
        _stack(folder, postgres, kafka, SETTINGS) as stack,
    ):
        report = cluster_overload_run(stack, clients, seconds)
    _conclude(report)


@app.command()
def full_disk(
    volume: Annotated[
        Path, typer.Argument(exists=True, help="A spare volume of 256 MB to 1 GB, such as a tmpfs.")
    ],
    logs: Logs = None,
) -> None:
    """Fill PostgreSQL's disk, make room, and check every answer against what was stored."""
    if shutil.disk_usage(volume).total > MAX_VOLUME_BYTES:
        raise typer.BadParameter("it will be filled, so it must be a spare one of at most 1 GB")
    with (
        backing_servers(volume.resolve()) as (folder, postgres, kafka),
        _keeping_logs(folder, logs),
        _stack(folder, postgres, kafka) as stack,
    ):
        report = full_disk_run(stack.url, stack.open_database(), postgres, volume)
    _conclude(report)


@app.command()
def faults(
    files: Files,
    articles: int = 1_500,
    interactions: int = 50_000,
    count: Annotated[int, typer.Option(min=1, help=f"Of faults. There are {len(FAULTS)} kinds.")] = 30,
    seed: int = 1,
    faust: bool = False,
    logs: Logs = None,
) -> None:
    """Compare a cluster on three brokers that is broken again and again with an undisturbed run."""
    workload = make_workload(_articles(files)[:articles], interactions, seed)
    reference = _reference(workload)
    launches, command = LAUNCHES, COMMAND
    if faust:
        launches = {
            name: Launch([*each.arguments, *["--runner=faust"] * (name != "migrate")])
            for name, each in LAUNCHES.items()
        }
        command = str(SERVERS / "faust/bin/newsweave")
    with (
        TemporaryDirectory(prefix="newsweave-cluster-") as name,
        _keeping_logs(folder := Path(name), logs),
        Postgres(folder) as postgres,
        kafka_cluster(folder, BROKERS) as brokers,
        FlakyLlm() as llm,
        Stack(
            folder, addresses(postgres, *brokers) | fault_settings(llm), launches, command=command
        ) as stack,
    ):
        saboteur = Saboteur(stack, postgres, brokers, llm, seed)
        report = fault_run(stack, saboteur, list(islice(cycle(FAULTS), count)), workload, reference, seed)
    _conclude(report | {"LLM answers": llm.answers})


def _stack(folder: Path, postgres: Postgres, kafka: Kafka, settings: Mapping[str, object] = {}) -> Stack:
    return Stack(
        folder, {**addresses(postgres, kafka), "api_keys": API_KEYS, "llm_enabled": False, **settings}
    )


@contextmanager
def _keeping_logs(folder: Path, kept: Path | None) -> Iterator[None]:
    try:
        yield
    finally:
        if kept:
            kept.mkdir(parents=True, exist_ok=True)
            for log in folder.glob("*.log"):
                shutil.copy(log, kept)


def _articles(files: list[Path]) -> list[Item]:
    read = [article for file in files for article in read_articles(file.read_bytes()).articles]
    return [article.model_dump(mode="json", exclude_defaults=True) for article in read]


def _reference(workload: Workload) -> Outcome:
    with TemporaryDirectory() as folder:
        return embedded_outcome(Path(folder), workload.sends)


def _conclude(report: dict[str, Any]) -> NoReturn:
    typer.echo(json.dumps(report, indent=2))
    raise typer.Exit(int(any(report["discrepancies"].values())))


# The client reports each attempt to reach a broker that was killed on purpose.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
app()
