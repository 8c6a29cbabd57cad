"""Labelled articles. The labels stay here, and the code being scored gets only the articles."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from newsweave.cli.lines import article_from, read_all
from newsweave.config.errors import SetupError
from newsweave.relations.offline import embed
from newsweave.schemas.article import Article
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

Record = dict[str, Any]
ANSWERS = ("story", "topic")


@dataclass(frozen=True)
class Labelled:
    """By article id: its story, and its topic, which holds the stories that are hard to tell apart."""

    entries: list[Entry]
    story: dict[str, str]
    topic: dict[str, str]


def records(file: Path, *fields: str) -> list[Record]:
    """Raises `SetupError` for a line that lacks one of the fields."""

    def whole(row: Record) -> Record:
        if missing := [name for name in fields if name not in row]:
            raise ValueError(f"{missing[0]} is missing")
        return row

    if not (found := read_all(file, whole)):
        raise SetupError(f"{file} is empty")
    return found


def summarised(file: Path) -> list[Record]:
    """Stories, each with its articles and an editor's summary."""
    return records(file, "articles", "summary")


def invented() -> list[Record]:
    """Model-written and model-labelled, in five languages. A topic holds an event and its lookalikes."""
    return records(Path(__file__).with_name("invented.jsonl"), *ANSWERS)


def labelled(rows: Sequence[Record], encode: Encode) -> Labelled:
    """An article without a story is one of its own."""
    articles = list(map(_without_answers, rows))
    story = {each.id: row.get("story") or each.id for each, row in zip(articles, rows, strict=True)}
    topic = {each.id: row.get("topic") or story[each.id] for each, row in zip(articles, rows, strict=True)}
    return Labelled(embed(articles, encode), story, topic)


def _without_answers(row: Record) -> Article:
    try:
        return article_from({name: row[name] for name in row if name not in ANSWERS})
    except ValueError as error:
        raise SetupError(f"Article {row['id']}: {error}") from None


def members(cluster: Record, name: str) -> list[Record]:
    """The articles of one line of `neus/` or `multi-news.jsonl`."""
    given = ({"text": each} if isinstance(each, str) else each for each in cluster["articles"])
    usable = (each for each in given if any(str(value).strip() for value in each.values()))
    return [each | {"id": f"{name}-{place}"} for place, each in enumerate(usable)]


def shuffled(clusters: Sequence[Record]) -> list[Record]:
    rows = [
        each | {"story": str(number)}
        for number, cluster in enumerate(clusters)
        for each in members(cluster, str(number))
    ]
    random.Random(0).shuffle(rows)
    return rows
