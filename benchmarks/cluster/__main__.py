"""Run from the repository's root: python -m benchmarks.cluster --help"""

import json
import logging
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from sqlalchemy import func, select

from benchmarks.cluster import timings
from benchmarks.cluster.faults import FlakyLlm, Saboteur
from benchmarks.cluster.outcome import Outcome, discrepancies, embedded_outcome, read_outcome
from benchmarks.cluster.publisher import API_KEYS, Publisher
from benchmarks.cluster.runs import fault_run, fault_settings
from benchmarks.cluster.workload import Item, Workload, make_workload
from newsweave.cli.backends import open_database
from newsweave.config.settings import Settings
from newsweave.ingest.formats import read_articles
from newsweave.ingest.sources import SAMPLE
from scripts.servers import SERVERS
from scripts.stack import COMMAND, LAUNCHES, Launch, Stack, addresses, backing_servers

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Files = Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="Files of articles.")]
Logs = Annotated[Path | None, typer.Option(help="A folder in which to keep the processes' logs.")]


@app.command()
def news(files: Files, interactions: int = 20_000, seed: int = 1) -> None:
    """Compare a cluster with the embedded run, and time it."""
    workload = make_workload(_articles(files), interactions, seed)
    reference = _reference(workload)
    with backing_servers() as (folder, postgres, kafka):
        settings = addresses(postgres, kafka) | {"api_keys": API_KEYS, "llm_enabled": False}
        with Stack(folder, settings) as stack:
            publisher, database = Publisher(stack.url), open_database(Settings(**settings))
            processes = stack.replicas | {"postgres": [postgres], "kafka": [kafka]}

            def cost(work: Callable[[], object]) -> dict[str, Any]:
                def spent() -> dict[str, Any]:
                    with database.transaction() as tx:
                        size = tx.value(select(func.pg_database_size(func.current_database())))
                    cpu = {name: sum(map(timings.cpu_seconds, each)) for name, each in processes.items()}
                    return {"seconds": time.monotonic(), "database MB": size / 2**20, **cpu}

                before = spent()
                work()
                publisher.settle()
                return {name: round(value - before[name], 1) for name, value in spent().items()}

            def send_all(path: str) -> list[None]:
                return [publisher.send(send) for send in workload.sends if send.path == path]

            report: dict[str, Any] = {
                "cost of the articles": cost(lambda: send_all("/v1/articles")),
                "cost of the interactions": cost(lambda: send_all("/v1/events")),
                "cost of 300 feeds": cost(
                    lambda: [publisher.get(f"/v1/readers/reader-{n}/feed") for n in range(300)]
                ),
                "cost of 5 idle seconds": cost(lambda: time.sleep(5)),
                "MB of memory": {name: timings.megabytes(each[0]) for name, each in processes.items()},
            }
            found = read_outcome(database)
            report |= {"articles": len(found.articles), "history rows": len(found.histories)}
            report["discrepancies"] = discrepancies(found, reference, workload, stack)
            unseen = [each | {"published_at": None} for each in _articles([SAMPLE])[::4]]
            report["seconds from a post to a feed"] = timings.seconds_to_feed(publisher, unseen)
            profiles = stack.replicas["profiles"][0]
            to_count = partial(timings.seconds_to_count_clicks, publisher)
            report["seconds to count clicks"] = {
                "undisturbed": to_count("calm", lambda: None),
                "after SIGTERM": to_count("term", profiles.stop),
            }
            with profiles:
                to_count("rejoined", lambda: time.sleep(3))
                report["seconds to count clicks"]["after kill -9"] = to_count("kill", profiles.crash)
            report["after kill -9 of a ranking replica"] = timings.feeds_after_a_kill(
                publisher, stack.replicas["ranking"][0]
            )
    _conclude(report)


@app.command()
def faults(
    files: Files,
    articles: int = 1_500,
    interactions: int = 50_000,
    rounds: Annotated[int, typer.Option(help="Each has every kind of fault once.")] = 3,
    seed: int = 1,
    faust: bool = False,
    logs: Logs = None,
) -> None:
    """Compare a cluster that is broken again and again with an undisturbed run."""
    workload = make_workload(_articles(files)[:articles], interactions, seed)
    reference = _reference(workload)
    launches, command = LAUNCHES, COMMAND
    if faust:
        launches = {
            name: Launch([*each.arguments, *["--runner=faust"] * (name != "migrate")])
            for name, each in LAUNCHES.items()
        }
        command = str(SERVERS / "faust/bin/newsweave")
    with backing_servers() as (folder, postgres, kafka), FlakyLlm() as llm:
        try:
            with Stack(
                folder, addresses(postgres, kafka) | fault_settings(llm), launches, command=command
            ) as stack:
                saboteur = Saboteur(stack, postgres, kafka, llm, seed)
                report = fault_run(stack, saboteur, list(saboteur.faults) * rounds, workload, reference, seed)
        finally:
            for log in folder.glob("*.log") if logs else ():
                shutil.copy(log, logs)
    _conclude(report | {"LLM answers": llm.answers})


def _articles(files: list[Path]) -> list[Item]:
    read = [article for file in files for article in read_articles(file.read_bytes()).articles]
    return [article.model_dump(mode="json", exclude_defaults=True) for article in read]


def _reference(workload: Workload) -> Outcome:
    with TemporaryDirectory() as folder:
        return embedded_outcome(Path(folder), workload.sends)


def _conclude(report: dict[str, Any]) -> None:
    typer.echo(json.dumps(report, indent=2))
    raise typer.Exit(int(any(report["discrepancies"].values())))


# The client reports each attempt to reach a broker that was killed on purpose.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
app()
