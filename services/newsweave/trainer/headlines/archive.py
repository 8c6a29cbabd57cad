"""The texts and titles that a writer learns from."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select

from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest
from newsweave.storage.entries import CITABLE_CHARACTERS
from newsweave.storage.tables.ingest import articles
from newsweave.storage.transaction import Transaction

MIN_TEXTS = 50
HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 256
MAX_STORED = 20_000


@dataclass(frozen=True)
class Pair:
    text: str
    title: str


def count_texts(pairs: Iterable[Pair]) -> int:
    return len({pair.text for pair in pairs})


def split(pairs: Iterable[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Those to learn from and those held out. A text counts once, so that it cannot be in both."""
    distinct = sorted({pair.text: pair for pair in pairs}.values(), key=lambda pair: digest(pair.text))
    held = min(MAX_HELD_OUT, int(HELD_OUT_SHARE * len(distinct)))
    return distinct[held:], distinct[:held]


def pairs_of(articles: Iterable[Article]) -> list[Pair]:
    """Those articles that have both a title and a text, and that their publisher lets a model rework."""
    return [
        Pair(" ".join(each.text[:CITABLE_CHARACTERS].split()), " ".join(each.title.split()))
        for each in map(Article.for_readers, articles)
        if each.title and each.text and each.use == "rewrite"
    ]


def stored_pairs(tx: Transaction) -> list[Pair]:
    latest = select(articles.c.document).filter_by(status="usable").order_by(articles.c.change.desc())
    found = map(Article.model_validate_json, tx.column(latest.limit(MAX_STORED)))
    return pairs_of(each for each in found if each.is_live(tx.now))
