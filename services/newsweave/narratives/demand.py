"""Stores the narratives that readers were shown, and asks the LLM for those worth its time."""

from collections import defaultdict
from collections.abc import Sequence

from cachetools import TTLCache
from sqlalchemy import select

from newsweave.config.durations import HOUR
from newsweave.config.settings import Settings
from newsweave.events.readers import ReaderErased
from newsweave.events.selections import FeedServed
from newsweave.fusion.current import Current, current_narratives, references_now
from newsweave.fusion.references import JUDGED, distinct_reports, focal_articles, story_of
from newsweave.narratives import analysis
from newsweave.narratives.generation import is_worth_generating
from newsweave.narratives.headlines import is_worth_retitling
from newsweave.narratives.revisions import Cause, overtake, revise, stored_revisions
from newsweave.narratives.stops import Stops
from newsweave.runtime.jobs import Job, Kind, enqueue
from newsweave.runtime.llm_status import count_shown
from newsweave.runtime.service import Batch, Context
from newsweave.storage.readers import erasure_times
from newsweave.storage.tables.narratives import demand, narratives
from newsweave.storage.transaction import Transaction

REMEMBERED = 100_000
OTHER_SOURCES_SHARE = 0.3


class Demand:
    def __init__(self, context: Context) -> None:
        self._context = context
        # The stored revision of each narrative that needs nothing more, as most that are shown do.
        # It lapses before retention could delete the narrative, which would start again at revision 1.
        self._settled: TTLCache[str, int] = TTLCache(
            REMEMBERED, min(context.settings.article_seconds / 2, HOUR), context.database.clock
        )

    def meet(self, tx: Transaction, batch: Batch[FeedServed]) -> None:
        wanted: defaultdict[str, float] = defaultdict(float)
        for feed in batch.events:
            for place, card in enumerate(feed.cards, start=1):
                if self._settled.get(card.narrative_id) != card.revision:
                    wanted[card.narrative_id] += 1 / place
        jobs = self._store(tx, wanted) if wanted else []
        missed = self._missed_corrections(tx, batch.events)
        # Every writer takes the narratives, the demand, the jobs and the analyses in this order.
        tx.lock(demand.name)
        erased_at = erasure_times(tx, {feed.reader_id for feed in batch.events})
        shown = [
            {"reader_id": feed.reader_id, "narrative_id": card.narrative_id, "time": feed.time}
            for feed in batch.events
            if feed.time > erased_at.get(feed.reader_id, 0)
            for card in feed.cards
        ]
        tx.upsert(demand, shown)
        count_shown(tx, [card.is_written for feed in batch.events for card in feed.cards])
        if missed:
            overtake(tx, self._context.catalog, missed)
        enqueue(tx, jobs)
        if wanted:
            self._hurry_analysis(tx, wanted)

    def _missed_corrections(self, tx: Transaction, feeds: Sequence[FeedServed]) -> dict[str, int]:
        """The revisions served of narratives whose correction has passed a reader by. Locks those.

        Until now the reader was not known to have the card, and its revision may not have been stored.
        A correction in that moment either had no event for them, or one with the number that they hold.
        """
        cards = [(feed.reader_id, card) for feed in feeds for card in feed.cards]
        shown = self._context.catalog.shown({each for _, card in cards for each in card.cited})
        standing = {(each.id, each.revision) for each in shown.values()}
        if not (
            outdated := [(reader_id, card) for reader_id, card in cards if not card.cited.items() <= standing]
        ):
            return {}
        tx.lock(narratives.name)
        stored = stored_revisions(tx, {card.narrative_id for _, card in outdated})
        missed: dict[str, int] = {}
        for reader_id, card in outdated:
            key = card.narrative_id
            was_listening = tx.rows(select(demand).filter_by(reader_id=reader_id, narrative_id=key))
            if not (was_listening and stored.get(key, 0) > card.revision):
                missed[key] = max(card.revision, missed.get(key, 0))
        return missed

    def _store(self, tx: Transaction, wanted: dict[str, float]) -> list[Job]:
        """Returns the jobs that they are worth."""
        catalog, stops = self._context.catalog, Stops(tx)
        # Extracts are better made before the lock is taken.
        found = current_narratives(tx, references_now(catalog, wanted))
        stored = {key: each for key, each in found.items() if each.is_stored}
        cause = Cause("A reader was shown it.", on_demand=True)
        jobs = []
        for key, each in (stored | revise(tx, catalog, wanted.keys() - stored.keys(), cause)).items():
            jobs += (its_jobs := jobs_for(each, wanted[key], stops, self._context.settings))
            if (
                key in stored
                and each.references[0].analysis
                and not its_jobs
                and not stops.cover(each.references)
            ):
                self._settled[key] = each.narrative.revision
        return jobs

    def _hurry_analysis(self, tx: Transaction, wanted: dict[str, float]) -> None:
        """The card's own article first, and then those that it may be fused with."""
        stories, waiting = self._context.catalog.stories(map(story_of, wanted)), {}
        for key, weight in wanted.items():
            story = stories.get(story_of(key), [])
            focal = focal_articles(story).get(key)
            for entry in filter(None, [*distinct_reports(story)[:JUDGED], focal]):
                if not entry.found_genre:
                    waiting[entry.id] = weight if entry is focal else weight * OTHER_SOURCES_SHARE
        analysis.hurry(tx, waiting)


def jobs_for(current: Current, weight: float, stops: Stops, settings: Settings) -> list[Job]:
    narrative = current.narrative
    if settings.llm_enabled and is_worth_generating(current, stops, settings):
        return [Job(Kind.NARRATIVE, narrative.id, narrative.revision, weight)]
    if settings.llm_enabled and is_worth_retitling(current, stops, settings):
        return [Job(Kind.HEADLINE, narrative.id, demand=weight)]
    return []


def erase(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    tx.lock(demand.name)
    for event in batch.events:
        tx.execute(demand.delete().where(demand.c.reader_id == event.reader_id, demand.c.time <= event.time))
