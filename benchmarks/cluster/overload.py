"""More clients than a system can keep up with, none of which waits as long as it is told to."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from sqlalchemy import text

from benchmarks.cluster.ledger import ARTICLES, EVENTS, FEEDS, Ledger, tally
from benchmarks.cluster.outcome import embedded, read_outcome
from benchmarks.cluster.publisher import Publisher, until
from newsweave.storage.database import Database
from scripts.stack import Stack

# Low enough to be reached, and to be worked off, within seconds.
SETTINGS = {"max_backlog_events": 200}
MIX = (EVENTS, EVENTS, ARTICLES, FEEDS)
PAUSE_SECONDS = 0.05


def overload_run(url: str, database: Database, clients: int, seconds: float) -> dict[str, Any]:
    """Lasts at least `seconds`, and until both articles and events have been refused."""
    ledger, publishers = Ledger(), [Publisher(url) for _ in range(clients)]
    end = time.monotonic() + seconds
    unrefused = {ARTICLES, EVENTS}

    def flood(number: int) -> None:
        def enough() -> bool:
            answer = ledger.ask(publishers[number].http, MIX[number % len(MIX)])
            if answer.status >= 400:
                unrefused.discard(answer.kind)
            return not unrefused and time.monotonic() > end

        until(enough, PAUSE_SECONDS)

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(flood, range(clients)))
    answers = tally(ledger.answers)
    for kind in (ARTICLES, EVENTS):
        until(lambda kind=kind: ledger.ask(publishers[0].http, kind).status == 202, pause=1)
    publishers[0].settle()
    found = ledger.discrepancies(read_outcome(database), refusal=429)
    found["dead letters"] = publishers[0].get("/v1/status")["dead_letters"]
    return {"answers": answers, "discrepancies": found}


def cluster_overload_run(stack: Stack, clients: int, seconds: float) -> dict[str, Any]:
    database, open_at_once = stack.open_database(), []

    def connections() -> tuple[int, int]:
        """Those that are open, and all that ever were."""
        with database.transaction() as tx:
            return tuple(tx.rows(text("SELECT sum(numbackends), sum(sessions) FROM pg_stat_database"))[0])

    _, before = connections()
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(overload_run, stack.url, database, clients, seconds)
        while not run.done():
            open_at_once.append(connections()[0])
            time.sleep(0.2)
    used = {"most at once": max(open_at_once), "opened": connections()[1] - before}
    return run.result() | {"connections to PostgreSQL": used}


def embedded_overload_run(folder: Path, clients: int, seconds: float) -> dict[str, Any]:
    with embedded(folder, SETTINGS) as (url, database):
        return overload_run(url, database, clients, seconds)
