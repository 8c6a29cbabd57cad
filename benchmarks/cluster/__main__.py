"""Run from the repository's root: python -m benchmarks.cluster --help"""

import json
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from benchmarks.cluster.faults import FlakyLlm, Saboteur
from benchmarks.cluster.outcome import Outcome, embedded_outcome
from benchmarks.cluster.publisher import API_KEYS
from benchmarks.cluster.runs import fault_run, fault_settings, news_run
from benchmarks.cluster.workload import Item, Workload, make_workload
from newsweave.ingest.formats import read_articles
from scripts.processes import SERVERS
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
            report = news_run(stack, {"postgres": [postgres], "kafka": [kafka]}, workload, reference)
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
