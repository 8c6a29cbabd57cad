"""Deletes the input topics' dead letters that name a withdrawn article or an erased reader.

A faulty message may have any key and may not parse, so its text is searched for the id.
"""

import html
import json
import re
from collections.abc import Callable, Collection

from sqlalchemy import bindparam, select

from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.readers import ReaderErased
from newsweave.events.tombstones import ArticleTombstone, Tombstone
from newsweave.events.topic import InputTopic
from newsweave.ingest.formats import Unreadable, read_articles
from newsweave.ingest.refused_items import refused_articles
from newsweave.runtime.service import Batch
from newsweave.storage.tables.runtime import dead_letters
from newsweave.storage.transaction import Transaction

AT_ONCE = 100


def forget_articles(tx: Transaction, batch: Batch[Tombstone]) -> None:
    withdrawn = [each for each in batch.events if isinstance(each, ArticleTombstone)]
    ids = {name for each in withdrawn for name in (each.id, each.guid) if name}
    _forget(tx, ARTICLES_IN, ids, _faulty_part)


def forget_readers(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    _forget(tx, INTERACTIONS_IN, {each.reader_id for each in batch.events}, str)


def naming(ids: Collection[str]) -> re.Pattern[str]:
    """Finds one of the ids as a whole value in JSON, CSV or XML."""
    forms = set(ids)
    for each in ids:
        escaped = {json.dumps(each, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
        forms |= {*escaped, *(form.replace("/", "\\/") for form in escaped)}
        forms |= {html.escape(each, quote=False), each.replace('"', '""')}
    value = "|".join(map(re.escape, forms))
    return re.compile(rf"""(?:^|["'>,;|\t:\[]) *(?:{value}) *(?:$|["'<,;|\t\r}}\]])""", re.MULTILINE)


def _faulty_part(payload: str) -> str:
    """The first release kept a message's good items too."""
    try:
        return refused_articles(payload, read_articles(payload.encode()))
    except Unreadable:
        return payload


def _forget(tx: Transaction, topic: InputTopic, ids: Collection[str], cut: Callable[[str], str]) -> None:
    """A letter stays if it can be `cut` down to a part that names none of them."""
    letters = select(*dead_letters.c["id", "key", "payload"]).where(dead_letters.c.topic == topic.name)
    letters = letters.order_by(dead_letters.c.id).limit(AT_ONCE)
    last, gone, shortened = 0, [], []
    while ids and (page := tx.rows(letters.where(dead_letters.c.id > last))):
        pattern, last = naming(ids), page[-1].id
        for row in page:
            if row.key in ids:
                gone.append({"found": row.id})
            elif pattern.search(row.payload):
                if pattern.search(part := cut(row.payload)):
                    gone.append({"found": row.id})
                else:
                    shortened.append({"found": row.id, "payload": part})
    found = dead_letters.c.id == bindparam("found")
    tx.write(dead_letters.delete().where(found), gone)
    tx.write(dead_letters.update().where(found), shortened)
