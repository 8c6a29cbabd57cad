"""The steps of a feed, in order. It reads the view and the tables, and calls no other service."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.current import current_narratives
from newsweave.fusion.references import focal_articles, narrative_id, reference_set
from newsweave.ranking import cursor
from newsweave.ranking.candidates import candidate_stories
from newsweave.ranking.ordering import best_of_each_story, page
from newsweave.ranking.popularity import Popularity
from newsweave.ranking.reasons import reasons
from newsweave.ranking.scoring import Scored, Situation, score, score_unknown
from newsweave.ranking.taste import taste_of
from newsweave.runtime.service import Context
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.readers import load_reader
from newsweave.storage.transaction import Transaction

DEPTHS = (50, 400, 3_200)
# "The latest news" is this far down the list, so that one new article does not age a whole archive.
LATEST_NEWS_RANK = 10


@dataclass(frozen=True)
class Card:
    scored: Scored
    reasons: list[str]
    narrative: Narrative


class Ranker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._popularity = Popularity()

    def feed(
        self, tx: Transaction, reader_id: str, limit: int, shown: frozenset[bytes]
    ) -> tuple[list[Card], bool]:
        """A page of cards from stories not yet shown, and whether there are more."""
        situation = self._situation(tx, reader_id)
        ranked, stories = self._ranked_stories(situation, limit + 1, shown)
        chosen = {
            narrative_id(each.entry): each
            for each in page(ranked, limit, self._context.settings.impersonal_share)
        }
        references = {
            key: reference_set(each.entry, stories[each.entry.story_id]) for key, each in chosen.items()
        }
        current = current_narratives(tx, references)
        cards = [
            Card(each, reasons(each, stories[each.entry.story_id], situation), current[key].narrative)
            for key, each in chosen.items()
        ]
        return cards, len(ranked) > limit

    def rank(self, tx: Transaction, reader_id: str, article_ids: Sequence[str]) -> dict[str, float]:
        """A score for every id, known or not."""
        catalog, situation = self._context.catalog, self._situation(tx, reader_id)
        entries = list(catalog.entries(article_ids).values())
        stories = catalog.stories(entry.story_id for entry in entries)
        scores = {each.entry.id: each.score for each in score(situation, entries, stories)}
        return {
            each: scores[each] if each in scores else score_unknown(situation, each) for each in article_ids
        }

    def _situation(self, tx: Transaction, reader_id: str) -> Situation:
        catalog, reader = self._context.catalog, load_reader(tx, reader_id)
        newest = catalog.entries(catalog.newest(LATEST_NEWS_RANK)).values()
        return Situation(
            now=tx.now,
            latest_news=min([tx.now, *(entry.published_at for entry in newest)]),
            clicks=self._popularity.clicks(tx),
            taste=taste_of(reader, list(catalog.entries(reader.recent_ids).values())),
            read=frozenset(visit.article_id for visit in reader.history),
        )

    def _ranked_stories(
        self, situation: Situation, needed: int, shown: frozenset[bytes]
    ) -> tuple[list[Scored], dict[str, list[Entry]]]:
        """Each story's best unread focal article. Looks deeper if too few are left."""
        for depth in DEPTHS:
            stories = candidate_stories(self._context, situation, depth)
            focal = [
                entry
                for story_id, story in stories.items()
                if not (shown and cursor.mark(story_id) in shown)
                for entry in focal_articles(story).values()
                if entry.id not in situation.read
            ]
            ranked = best_of_each_story(score(situation, focal, stories))
            if len(ranked) >= needed:
                break
        return ranked, stories
