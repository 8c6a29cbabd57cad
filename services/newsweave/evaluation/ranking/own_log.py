"""An operator's own articles and events, in any format that `newsweave ingest` reads."""

import logging
from collections.abc import Sequence
from pathlib import Path

from newsweave.config.errors import SetupError
from newsweave.evaluation.ranking.dataset import Dataset, dated
from newsweave.ingest.formats import Unreadable, read_articles
from newsweave.ingest.formats.interactions import read_interactions
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Problem
from newsweave.scoring.listings import Record, log_of, split_in_time

log = logging.getLogger(__name__)
TEST_SHARE = 0.2


def read_own_log(article_files: Sequence[Path], event_files: Sequence[Path]) -> Dataset:
    """The latest lists are the test. A click is visible from its own time."""
    articles: dict[str, Article] = {}
    records: dict[object, Record] = {}
    try:
        for file in article_files:
            reading = read_articles(file.read_bytes())
            _warn(file, reading.errors)
            articles |= {each.id: each for each in reading.articles if each.status == "usable"}
        for file in event_files:
            interactions, problems = read_interactions(file.read_bytes())
            _warn(file, problems)
            for each in interactions:
                if each.time is None:
                    raise Unreadable("every event needs a time, or it cannot be replayed")
                record = Record(
                    each.time.timestamp(), each.type, each.reader_id, each.request_id, each.articles
                )
                records.setdefault((each.reader_id, each.id) if each.id else record, record)
    except Unreadable as error:
        raise SetupError(f"{file}: {error}") from None
    events = log_of(records.values(), {})
    return Dataset(
        "own log", dated(articles, events.listings), events, *split_in_time(events.listings, TEST_SHARE)
    )


def _warn(file: Path, problems: Sequence[Problem]) -> None:
    if problems:
        log.warning("%s: %d refused, the first being %s", file, len(problems), problems[0])
