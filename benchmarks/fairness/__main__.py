"""Run from the repository's root: python -m benchmarks.fairness --help"""

import json
import multiprocessing
import secrets
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer
from sqlalchemy import func, select

from benchmarks.fairness.floods import OWN, ROUNDS, send
from benchmarks.speed.archive import Archive, article_id
from benchmarks.speed.embedded import ACCEPTED, Client, data_folder, running, wait_until_idle
from benchmarks.speed.site import REGULARS, Site, click
from newsweave.storage.database import DATABASE_FILE, Database, sqlite_engine
from newsweave.storage.tables.narratives import analyses

ARTICLES = 1_000
FEEDS_A_SECOND, WITHDRAWALS_A_SECOND = 20, 10
WARMING_SECONDS = 1
SCOPES = {"app": "read", "desk": "admin", "rival": "publish+read"}
SECRETS = {owner: secrets.token_hex(16) for owner in SCOPES}
KEYS = ",".join(f"{owner}:{scopes}:{SECRETS[owner]}" for owner, scopes in SCOPES.items())

Request = tuple[str, str, bytes | None]
Milliseconds = tuple[list[float], list[float]]


def _timed(client: Client, requests: Iterator[list[Request]], rate: int, seconds: float) -> list[float]:
    """Each is timed from when it was due, so that a stall counts against every request that it delays."""
    start, times = time.perf_counter(), []
    for number in range(int(rate * seconds)):
        time.sleep(max((due := start + number / rate) - time.perf_counter(), 0))
        for request in next(requests):
            status, answer = client.send(*request)
            if status not in ACCEPTED:
                raise RuntimeError(f"{request[1]} answered {status}: {answer[:300]!r}")
        times.append(1_000 * (time.perf_counter() - due))
        if time.perf_counter() > start + 2 * seconds:
            break
    return times


def _visit(number: int) -> list[Request]:
    """Every other feed follows a click, and so waits until that is in the reader's profile."""
    reader_id = f"regular-0-{number % REGULARS}"
    clicking = ("POST", "/v1/events", json.dumps([click(reader_id, article_id(number))]).encode())
    return [clicking] * (number % 2) + [("GET", f"/v1/readers/{reader_id}/feed", None)]


def _round(port: int, name: str, seconds: float) -> tuple[Milliseconds, Milliseconds, dict[str, int]]:
    visits = map(_visit, count())
    withdrawals: Iterator[list[Request]] = (
        [("DELETE", f"/v1/articles/{article_id(ARTICLES - 1 - number)}", None)] for number in count()
    )
    app, desk = Client(port, SECRETS["app"]), Client(port, SECRETS["desk"])

    def phase(length: float) -> Milliseconds:
        with ThreadPoolExecutor(2) as pool:
            reading = pool.submit(_timed, app, visits, FEEDS_A_SECOND, length)
            deleting = pool.submit(_timed, desk, withdrawals, WITHDRAWALS_A_SECOND, length)
            return reading.result(), deleting.result()

    token = Client(port, SECRETS["app"]).call(f"{OWN}/token", {})["token"]
    orders, theirs = multiprocessing.Pipe()
    flood = multiprocessing.Process(
        target=send, args=(port, name, (token, SECRETS["rival"]), theirs), daemon=True
    )
    flood.start()
    orders.recv()
    phase(WARMING_SECONDS)
    calm = phase(seconds / 2)
    orders.send("begin")
    hostile = phase(seconds)
    orders.send("end")
    statuses = orders.recv()
    flood.join()
    return calm, hostile, statuses


def _await_analyses(data: Path, seconds: float) -> None:
    """Work left over from filling would slow the calm too, and so flatter the ratios."""
    database, deadline = Database(sqlite_engine(data / DATABASE_FILE)), time.monotonic() + seconds
    while True:
        with database.transaction() as tx:
            waiting = tx.value(select(func.count(analyses.c.priority)))
        if not waiting or time.monotonic() > deadline:
            break
        time.sleep(1)
    database.engine.dispose()
    if waiting:
        typer.echo(f"{waiting} articles still wait to be analysed, so the calm is not calm.", err=True)


def main(
    only: Annotated[str, typer.Option(help="Only the rounds with this in their name.")] = "",
    seconds: Annotated[float, typer.Option(help="Of each flood. Half as long a calm comes before it.")] = 6,
    patience: Annotated[float, typer.Option(help="Seconds to wait for the archive's analysis.")] = 120,
    news: Annotated[Path, typer.Option(exists=True, help="The evaluation data.")] = Path("../shared/data"),
) -> None:
    """Each round has a server of its own, so that no flood's backlog spoils the next calm."""
    with data_folder("fairness") as filled:
        if not (filled / "data").exists():
            with running(filled) as server:
                Site(server.port, Archive(news), seed=0).fill(ARTICLES)
                _await_analyses(filled / "data", patience)
        rounds = {}
        for name in (each for each in ROUNDS if only in each):
            typer.echo(name, err=True)
            with TemporaryDirectory() as folder:
                shutil.copytree(filled / "data", Path(folder) / "data")
                with running(Path(folder), api_keys=KEYS) as server:
                    wait_until_idle(server, 1)
                    rounds[name] = _round(server.port, name, seconds)
                    server.crash()
    calm = [[each for times, _, _ in rounds.values() for each in times[kind]] for kind in range(2)]
    usual = [np.percentile(each, 99) for each in calm]
    typer.echo(
        "| Token; key | Feeds, p50 / p99 ms | × | Withdrawals | × | Answers |\n|---|---|---|---|---|---|"
    )
    measured = [(name, times, statuses) for name, (_, times, statuses) in rounds.items()]
    for name, times, statuses in [("Calm", (calm[0], calm[1]), {}), *measured]:
        cells = [
            f"{np.median(each):.0f} / {(p99 := np.percentile(each, 99)):.0f} | {p99 / base:.1f}"
            for each, base in zip(times, usual, strict=True)
        ]
        answers = ", ".join(f"{what}: {number}" for what, number in sorted(statuses.items()))
        typer.echo(f"| {name} | {' | '.join(cells)} | {answers} |")


if __name__ == "__main__":
    typer.run(main)
