"""Ties each syndicated copy to its original, so that a correction or a withdrawal reaches the copy.

Any publisher can claim any date and any source, but not to have been here first. So the original is
the article that arrived first.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import exists, func, select

from newsweave.config.durations import DAY
from newsweave.relations.copies import COPY_SECONDS, is_copy, is_same_report, publisher_of
from newsweave.schemas.fields import digest
from newsweave.storage.changes import read_marks
from newsweave.storage.entries import Entry, load_entries
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.relations import copies, originals, placements
from newsweave.storage.transaction import Transaction

# A copy that comes later than this after its original is taken for a report of its own.
REMEMBERED_SECONDS = 7 * DAY
AT_ONCE = 1_000
_TRACED = "copies:traced"


class Original(NamedTuple):
    """One revision of an article, as it was when a text of its report arrived. It holds no text."""

    article_id: str
    revision: int
    source: str
    published_at: float

    @classmethod
    def of(cls, entry: Entry) -> "Original":
        outlet = entry.article.source or urlsplit(entry.article.url or "").hostname or ""
        source = digest(outlet.casefold(), size=8)
        return cls(entry.id, entry.revision, source, entry.published_at)


class Tie(NamedTuple):
    """A row of `copies`."""

    article_id: str
    original_id: str
    original_revision: int
    is_copy: bool
    falls_with_original: bool


def ties(arrival: Original, original: Original) -> list[Tie]:
    """If the dates contradict the order of arrival, each can correct the other but not withdraw it."""
    same_publisher = publisher_of(arrival.article_id) == publisher_of(original.article_id)
    same_source = arrival.source == original.source
    borrows_the_name = same_source and not same_publisher and arrival.source != _NO_SOURCE
    in_doubt = arrival.published_at < original.published_at and not borrows_the_name
    # An outlet that resends its article under a new id, and withdraws the old one, takes nothing back.
    falls = not in_doubt and not (same_publisher and same_source)
    found = [Tie(arrival.article_id, *original[:2], not (in_doubt and same_publisher), falls)]
    if in_doubt:
        found.append(Tie(original.article_id, *arrival[:2], False, False))
    return found


_NO_SOURCE = digest("", size=8)
_COLUMNS = originals.c[("report", "text", "title", *Original._fields)]
_BY_REPORT = Prepared(select(*_COLUMNS).where(among(originals.c.report, "keys")))
_BY_TEXT = Prepared(select(*_COLUMNS).where(among(originals.c.text, "keys")))
_COPIES_OF = Prepared(
    select(copies.c.article_id, copies.c.original_id).where(among(copies.c.original_id, "ids"))
)


class _Known:
    """The originals of the reports and texts that have arrived lately."""

    def __init__(self, rows: Sequence[tuple[Any, ...]]) -> None:
        self.of_report: dict[str, Original] = {}
        self.of_text: dict[str, list[tuple[str, Original]]] = {}
        for report, text, title, *original in sorted(rows, key=lambda row: row[4]):
            self.add(report, text, title, Original(*original))

    def add(self, report: str, text: str, title: str, original: Original) -> None:
        if original.revision:
            self.of_report.setdefault(report, original)
        self.of_text.setdefault(text, []).insert(0, (title, original))

    def find(self, entry: Entry, placed: Mapping[str, Entry]) -> Original | None:
        """The text alone finds an original that has since been corrected or withdrawn."""
        text, title = _marks(entry)
        if original := self.of_report.get(entry.report):
            return original
        senders = self.of_text.get(text, [])
        # Unrelated articles may have one text, such as a notice to subscribe.
        is_distinctive = len({each.article_id for _, each in senders}) == 1
        for its_title, original in senders:
            if current := placed.get(original.article_id):
                is_related = current.id != entry.id and current.story_id == entry.story_id
            else:
                is_related = is_distinctive and original.source != Original.of(entry).source
            if abs(entry.published_at - original.published_at) <= COPY_SECONDS and (
                is_related or its_title == title
            ):
                return original
        return None


def trace_copies(tx: Transaction, arrivals: Sequence[Entry], change: int) -> None:
    """Takes articles that have just been placed, with their stories and reports, in order of arrival."""
    if not arrivals:
        return
    rows = tx.run(_BY_REPORT, keys=[each.report for each in arrivals])
    rows += tx.run(_BY_TEXT, keys=[_marks(each)[0] for each in arrivals])
    known, placed = _Known(rows), {each.id: each for each in arrivals}
    placed = load_entries(tx, {row[3] for row in rows} - placed.keys()) | placed
    seen, tied, untied = [], [], []
    for entry in arrivals:
        own, found = Original.of(entry), known.find(entry, placed)
        original = found if found and found.article_id != entry.id else own
        if original is not own:
            original = _as_copied(entry, original, placed.get(original.article_id))
            tied += ties(own, original)
        elif not found:
            untied.append(entry.id)
        text, title = _marks(entry)
        known.add(entry.report, text, title, original)
        seen.append(
            {"report": entry.report, "text": text, "title": title, "time": tx.now} | original._asdict()
        )
    tx.upsert(originals, seen)
    if corrected := [each for each in untied if placed[each].revision > 1]:
        tx.execute(copies.delete().where(copies.c.article_id.in_(corrected)))
    tx.upsert(copies, [each._asdict() for each in tied])
    if changed := {each.article_id for each in tied} | _confirm_copies(tx, arrivals):
        tx.execute(placements.update().where(placements.c.article_id.in_(changed)).values(change=change))


def trace_earlier_copies(tx: Transaction) -> None:
    """Once, for the articles that the first release placed: those with copies, and those that may get one."""
    if _TRACED in read_marks(tx):
        return
    change = tx.advance(placements.name)
    if tx.advance(_TRACED) > 1:  # Another replica has just done it.
        return
    standing = select(placements.c.article_id).where(~placements.c.withdrawn)
    shared = (
        standing.with_only_columns(placements.c.report).group_by(placements.c.report).having(func.count() > 1)
    )
    wanted = placements.c.report.in_(shared) | (placements.c.published_at > tx.now - COPY_SECONDS)
    ids = tx.column(standing.where(wanted).order_by(*placements.c["placed_at", "published_at", "article_id"]))
    for start in range(0, len(ids), AT_ONCE):
        found = load_entries(tx, page := ids[start : start + AT_ONCE], passages=False)
        trace_copies(tx, [found[each] for each in page if each in found], change)


def _as_copied(entry: Entry, original: Original, current: Entry | None) -> Original:
    """The revision that the entry repeats. One that was altered under the original's name repeats none."""
    if current and is_copy(entry, current):
        return original._replace(revision=current.revision)
    return original._replace(revision=0) if current and is_same_report(entry, current) else original


def _confirm_copies(tx: Transaction, arrivals: Sequence[Entry]) -> set[str]:
    """A new revision makes its copies stale. Those that still say the same are confirmed, and returned."""
    revised = {each.id: each for each in arrivals if each.revision > 1}
    original_of: dict[str, str] = dict(tx.run(_COPIES_OF, ids=revised)) if revised else {}
    entries = load_entries(tx, original_of) if original_of else {}
    confirmed = {each.id for each in entries.values() if is_copy(each, revised[original_of[each.id]])}
    for each in confirmed:
        revision = revised[original_of[each]].revision
        tx.execute(copies.update().where(copies.c.article_id == each).values(original_revision=revision))
    return confirmed


def expire(tx: Transaction) -> None:
    """An original is remembered while it has a copy, which any resend would otherwise set free."""
    is_copied = exists().where(copies.c.original_id == originals.c.article_id)
    tx.execute(originals.delete().where(originals.c.time < tx.now - REMEMBERED_SECONDS, ~is_copied))
    tx.execute(copies.delete().where(~exists().where(placements.c.article_id == copies.c.article_id)))


def _marks(entry: Entry) -> tuple[str, str]:
    """Digests of its text and its title."""
    return digest(entry.article.text or entry.article.title), digest(entry.article.title, size=8)
