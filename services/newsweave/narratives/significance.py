"""What a change means to a client: whether it is news, and whether it corrects what was told."""

from sqlalchemy import bindparam, select

from newsweave.config.durations import DAY
from newsweave.fusion.assembly import citation
from newsweave.fusion.novelty import facts_in, facts_of, without_dateline
from newsweave.schemas.narrative import Citation, Narrative
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.prepared import Prepared
from newsweave.storage.stories import resolve_story
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

_IN_BULK = Prepared(select(placements.c.in_bulk).where(placements.c.article_id == bindparam("id")))


def told(narrative: Narrative | None) -> object:
    return narrative and (narrative.headline, narrative.sentences)


def is_breaking(tx: Transaction, focal: Entry) -> bool:
    """A reader who opens an old or imported article does not make it news."""
    return tx.now - focal.published_at < DAY and not any(row[0] for row in tx.run(_IN_BULK, id=focal.id))


def is_materially_new(narrative: Narrative, before: Narrative) -> bool:
    """New wording, or an older report that moves up, is no reason to wake a reader."""
    cited = {(each.id, each.revision) for each in before.citations}
    dates = [each.published_at for each in before.citations if each.published_at]
    fresh = {
        each.id
        for each in narrative.citations
        if (each.id, each.revision) not in cited
        if each.id in before.sources
        or not each.published_at
        or all(each.published_at >= day for day in dates)
    }
    known = facts_in(sentence.text for sentence in before.sentences)
    return any(
        sentence.sources[0] in fresh and facts_of(sentence.text).adds_to(known)
        for sentence in narrative.sentences
    )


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
    passages = {passage.text for passage in entry.passages}
    return (
        entry.article.use != "link"
        and citation(entry) == cited.model_copy(update={"revision": entry.revision})
        and all(
            (sentence.evidence or without_dateline(sentence.text)) in passages
            for sentence in narrative.sentences
            if entry.id in sentence.sources
        )
    )
