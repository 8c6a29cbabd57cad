"""Keeps the results of slow work, so that an interrupted run does not do it again."""

import json
import logging
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from tempfile import gettempdir
from typing import Any, TypeVar

from newsweave.config.settings import Settings
from newsweave.fusion.checking import Checker, Entailment
from newsweave.schemas.fields import digest
from newsweave.storage.database import Database

log = logging.getLogger(__name__)
T = TypeVar("T")
REPORT_SECONDS = 30


@dataclass(frozen=True)
class Worklog:
    folder: Path

    def map(
        self,
        name: str,
        work: Callable[[list[T]], Sequence[Any]],
        items: Sequence[T],
        key: Callable[[T], str] = str,
        batch: int = 16,
    ) -> list[Any]:
        """`work` gives a JSON value for each item. Those of a batch have keys of like length.

        `name` and an item's key must say all that decides its result.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        keys = [key(item) for item in items]
        with closing(
            sqlite3.connect(self.folder / f"worklog-{version('newsweave')}.db", timeout=60)
        ) as store:
            store.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result TEXT)")

            def result(each: str) -> Any:
                return store.execute(
                    "SELECT result FROM results WHERE key = ?", [digest(name, each)]
                ).fetchone()

            wanted = {each: item for each, item in zip(keys, items, strict=True) if not result(each)}
            missing, reported = sorted(wanted, key=len), time.monotonic()
            for at in range(0, len(missing), batch):
                chunk = missing[at : at + batch]
                results = map(json.dumps, work([wanted[each] for each in chunk]))
                rows = zip((digest(name, each) for each in chunk), results, strict=True)
                with store:
                    store.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", rows)
                if time.monotonic() - reported > REPORT_SECONDS:
                    log.info("%s: %d of %d", name, at + len(chunk), len(missing))
                    reported = time.monotonic()
            return [json.loads(result(each)[0]) for each in keys]


@contextmanager
def passing_worklog(settings: Settings, database: Database, name: str) -> Iterator[Worklog]:
    """For a run of the trainer. It holds articles' text, so only a killed run leaves it for the next."""
    # A cluster has no data folder, and its pods may write only to their temporary one.
    own = digest(database.engine.url.render_as_string(hide_password=False), name)
    folder = (
        settings.data_dir / f"{name}-training"
        if database.is_embedded
        else Path(gettempdir(), f"newsweave-{own}")
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        yield Worklog(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remembered_checker(settings: Settings, worklog: Worklog) -> Checker:
    return Checker(settings, partial(remembered_entailment, worklog=worklog))


def remembered_entailment(name: str, worklog: Worklog) -> Entailment:
    @cache
    def model() -> Entailment:
        from newsweave.models.entailment import EntailmentModel

        return EntailmentModel(name).score

    return lambda pairs: worklog.map(name, lambda batch: model()(batch), pairs)
