"""What a change means to a client: whether it is news, and whether it corrects what was told."""

from sqlalchemy import bindparam, select

from newsweave.config.durations import DAY
from newsweave.fusion.assembly import citation
from newsweave.fusion.current import Current
from newsweave.fusion.facts import is_new
from newsweave.fusion.focal import main_facts
from newsweave.nlp.figures import numbers
from newsweave.nlp.words import content_stems, share_found
from newsweave.schemas.narrative import Citation, Narrative
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.prepared import Prepared
from newsweave.storage.stories import resolve_story
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

REPEATED_SHARE = 0.6
_IN_BULK = Prepared(select(placements.c.in_bulk).where(placements.c.article_id == bindparam("id")))


def told(narrative: Narrative | None) -> object:
    return narrative and (narrative.headline, narrative.sentences)


def is_breaking(tx: Transaction, focal: Entry) -> bool:
    """A reader who opens an old or imported article does not make it news."""
    return tx.now - focal.published_at < DAY and not any(row[0] for row in tx.run(_IN_BULK, id=focal.id))


def is_materially_new(current: Current, before: Narrative, catalog: Catalog) -> bool:
    """New wording, or an older report that moves up, is no reason to wake a reader."""
    narrative, revisions = current.narrative, {each.id: each.revision for each in before.citations}
    dates = [each.published_at.timestamp() for each in before.citations if each.published_at]
    known = [
        passage
        for entry in catalog.entries(revisions).values()
        if entry.revision == revisions[entry.id]
        for passage in (entry.title, *entry.passages)
        if passage
    ]
    # A corrected article's earlier text is known only from the narrative.
    old = " ".join(each.text for each in before.sentences)
    for entry in (each for each in current.references if each.id in narrative.sources):
        if entry.id not in revisions:
            is_latest = all(entry.published_at >= day for day in dates)
            if is_latest and any(is_new(each, known) for each in main_facts(entry)):
                return True
        elif entry.revision != revisions[entry.id]:
            own = (each.text for each in narrative.sentences if each.sources[0] == entry.id)
            if any(_adds_to(text, old, entry.language) for text in own):
                return True
    return False


def _adds_to(text: str, old: str, language: str) -> bool:
    shared = share_found(content_stems(text, language), content_stems(old, language))
    return shared < REPEATED_SHARE or not numbers(text, language) <= numbers(old, language)


def lost_its_footing(tx: Transaction, catalog: Catalog, before: Narrative | None) -> bool:
    """Whether a source is gone, or no longer says what it was cited for. A new category changes nothing."""
    if before is None:
        return False
    now = catalog.shown(before.sources)
    story_id = resolve_story(tx, before.story_id)
    for cited in before.citations:
        entry = now.get(cited.id)
        if entry is None or entry.story_id != story_id:
            return True
        if entry.revision != cited.revision and not _still_says(entry, cited, before):
            return True
    return False


def _still_says(entry: Entry, cited: Citation, narrative: Narrative) -> bool:
    """The new revision may not be analysed yet, so its text is searched."""
    text, own = f"{entry.for_readers.title}\n{entry.for_readers.text}", citation(entry)
    words = (
        each.passages.get(entry.id) or each.evidence or each.text
        for each in narrative.sentences
        if entry.id in each.sources
    )
    is_same = (
        own.model_copy(update={"revision": cited.revision, "title": entry.article.title or cited.title})
        == cited
    )
    return (
        entry.article.use != "link"
        and is_same
        and all(line.rstrip(".") in text for each in words for line in each.splitlines())
    )
