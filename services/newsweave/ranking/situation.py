"""All that one request's scores depend on, besides the articles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from newsweave.scoring.activity import Activity
from newsweave.scoring.crowd import Crowd
from newsweave.scoring.features import Evidence, gather_evidence
from newsweave.scoring.log import Act
from newsweave.scoring.model import Model
from newsweave.scoring.past import REMEMBERED_LISTS, Past
from newsweave.storage.entries import Entry
from newsweave.storage.readers import Reader
from newsweave.storage.tables.ranking import reader_log
from newsweave.storage.transaction import Transaction

_SHOWN = (
    select(reader_log.c.time, reader_log.c.reader_id, reader_log.c.article_ids)
    .where(reader_log.c.reader_id == bindparam("reader_id"), reader_log.c.kind == "impression")
    .order_by(reader_log.c.time.desc())
    .limit(REMEMBERED_LISTS)
)


@dataclass(frozen=True)
class Situation:
    now: float
    activity: Activity
    crowd: Crowd
    reader: Reader
    past: Past
    version: int
    model: Model

    def evidence(self, article_ids: Sequence[str], known: Mapping[str, Entry]) -> Evidence:
        return gather_evidence(self.now, self.activity, self.crowd, self.past, article_ids, known)


def lists_shown(tx: Transaction, reader_id: str) -> list[Act]:
    """Newest first."""
    return [Act(*row) for row in tx.rows(_SHOWN, {"reader_id": reader_id})]
