"""MIND (Wu et al. 2020): `behaviors.tsv` and `news.tsv` in a train and a dev folder."""

import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from newsweave.config.durations import DAY
from newsweave.config.errors import SetupError
from newsweave.evaluation.ranking.dataset import Dataset, article, dated, logged
from newsweave.schemas.article import Article
from newsweave.scoring.log import History, Listing
from newsweave.scoring.past import LONG_TERM_CLICKS

T = TypeVar("T")
# MIND's histories come from the weeks before its logs, and carry no times.
HISTORY_AGE_SECONDS = 7 * DAY


def read_mind(train: Path | None, test: Path) -> Dataset:
    articles = {
        each.id: each for part in (train, test) if part for each in _rows(part / "news.tsv", _article)
    }
    histories: dict[tuple[str, str], History] = {}

    def listing(fields: list[str]) -> Listing:
        if len(fields) != 5:
            raise ValueError("expected five fields between tabs: id, reader, time, history and impressions")
        number, reader_id, when, read, shown = fields
        time = datetime.strptime(when, "%m/%d/%Y %I:%M:%S %p").replace(tzinfo=UTC).timestamp()
        if (reader_id, read) not in histories:
            ids = [sys.intern(each) for each in read.split()[-LONG_TERM_CLICKS:]]
            end = int(time) - HISTORY_AGE_SECONDS
            histories[reader_id, read] = History(ids, range(end - len(ids), end))
        marks = shown.split()
        return Listing(
            int(number) if number.isdecimal() else number,
            time,
            reader_id,
            tuple(sys.intern(each[:-2] if each.endswith(("-0", "-1")) else each) for each in marks),
            tuple(each.removesuffix("-1") for each in marks if each.endswith("-1")),
            histories[reader_id, read],
        )

    earlier, later = (list(_rows(part / "behaviors.tsv", listing)) if part else [] for part in (train, test))
    return Dataset("MIND", dated(articles, earlier + later), logged(earlier + later), earlier, later)


def _article(fields: list[str]) -> Article:
    if len(fields) < 4:
        raise ValueError("expected an id, a category, a subcategory and a title, between tabs")
    article_id, category, subcategory, title, *rest = fields
    return article(article_id, title, rest[0] if rest else "", [category, subcategory])


def _rows(file: Path, parse: Callable[[list[str]], T]) -> Iterator[T]:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield parse(line.rstrip("\n").split("\t"))
            except ValueError as error:
                raise SetupError(f"{file}, line {number}: {str(error).splitlines()[0]}") from None
