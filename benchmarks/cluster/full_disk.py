"""Fills the volume that PostgreSQL is on while a cluster works, and then makes room."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psycopg

from benchmarks.cluster.ledger import ARTICLES, EVENTS, FEEDS, Ledger, tally
from benchmarks.cluster.outcome import read_outcome
from benchmarks.cluster.publisher import Publisher, until
from newsweave.storage.database import Database
from scripts.servers import Postgres

# A larger volume is probably one that other programs need.
MAX_VOLUME_BYTES = 2**30
ROUNDS = 40


def full_disk_run(url: str, database: Database, postgres: Postgres, volume: Path) -> dict[str, Any]:
    """First the tables cannot grow. Then the write-ahead log cannot either, which stops PostgreSQL."""
    ledger, publisher, report = Ledger(), Publisher(url), {}
    found = {}

    def traffic(rounds: int, pause: float = 0) -> dict[str, int]:
        before = len(ledger.answers)
        for kind in (EVENTS, ARTICLES, FEEDS) * rounds:
            ledger.ask(publisher.http, kind)
            time.sleep(pause)
        return tally(ledger.answers[before:])

    for part, told in (("tables", "disk is full"), ("write-ahead log", "database is unavailable")):
        # The disk fills while the consumers still have this to do.
        traffic(5)
        with _filled(volume):
            if part != "tables":
                _use_up_the_log(postgres)
            answers = traffic(ROUNDS, pause=0.1)
            stopped = not postgres.running
        freed = time.monotonic()
        if not postgres.running:
            postgres.start()
        until(lambda: ledger.ask(publisher.http, EVENTS).status == 202)
        publisher.settle()
        report[f"no room for the {part}"] = {
            "answers": answers,
            "PostgreSQL had to be started again": stopped,
            "seconds from room to caught up": round(time.monotonic() - freed, 1),
        }
        found[f"never told that the {told}"] = int(not any(told in each for each in answers))
    found |= ledger.discrepancies(read_outcome(database), refusal=503)
    found["dead letters"] = publisher.get("/v1/status")["dead_letters"]
    return report | {"discrepancies": found}


@contextmanager
def _filled(volume: Path) -> Iterator[None]:
    with TemporaryFile(dir=volume) as ballast:
        while free := shutil.disk_usage(volume).free:
            # PostgreSQL may take some of the room meanwhile.
            with suppress(OSError):
                os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, free)
        yield


def _use_up_the_log(postgres: Postgres) -> None:
    """Skips to the end of each file that it has in reserve, as enough writing would."""
    with suppress(psycopg.OperationalError), psycopg.connect(postgres.url(), autocommit=True) as connection:
        while True:
            connection.execute("SELECT txid_current(), pg_switch_wal()")
