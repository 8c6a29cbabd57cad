"""The steps of a feed, in order. It reads the view and the tables, and calls no other service."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from newsweave.fusion.whats_new import ReaderView
from newsweave.ranking import cursor
from newsweave.ranking.appeal import appeal, coverage_of
from newsweave.ranking.candidates import candidate_stories
from newsweave.ranking.counters import Counters
from newsweave.ranking.editorial import Rules
from newsweave.ranking.mutes import load_mutes
from newsweave.ranking.ordering import page
from newsweave.ranking.reasons import reasons
from newsweave.ranking.situation import Situation
from newsweave.registry.deployment import RANKER
from newsweave.registry.serving import Served
from newsweave.runtime.service import Context
from newsweave.schemas.narrative import Narrative
from newsweave.scoring.crowd import Crowd, crowd_at
from newsweave.scoring.log import Act
from newsweave.scoring.model import BuiltIn, Model, Trained
from newsweave.scoring.past import past_of
from newsweave.storage.entries import Entry
from newsweave.storage.readers import load_reader
from newsweave.storage.transaction import Transaction

DEPTHS = (50, 400, 3_200)
# "The latest news" is this far down the list, so that one new article does not age a whole archive.
LATEST_NEWS_RANK = 10


@dataclass(frozen=True)
class Card:
    entry: Entry
    score: float
    signals: dict[str, float]
    reasons: list[str]
    narrative: Narrative


class Ranker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._counters = Counters()
        self._crowd: Crowd | None = None
        self._rules = Rules()
        self._models = Served[Model](context.settings, context.database, RANKER, Trained, BuiltIn())

    def catch_up(self, tx: Transaction) -> None:
        """Loads the counts and models that a request would otherwise wait for."""
        self._counters.activity(tx)
        self._models.get(tx)

    def situation(self, tx: Transaction, reader_id: str) -> Situation:
        reader, activity = load_reader(tx, reader_id), self._counters.activity(tx)
        find = self._context.catalog.entries
        crowd = self._crowd = crowd_at(tx.now, self._crowd, activity, find)
        past = past_of(reader, [Act(time, reader_id, ids) for time, ids in reader.shown], find)
        return Situation(tx.now, activity, crowd, reader, past, *self._models.get(tx, reader_id))

    def rank(self, situation: Situation, article_ids: Sequence[str]) -> dict[str, float]:
        """A score for every id, known or not."""
        if not (ids := list(dict.fromkeys(article_ids))):
            return {}
        evidence = situation.evidence(ids, self._context.catalog.entries(ids))
        return dict(zip(ids, situation.model.score(evidence).tolist(), strict=True))

    def feed(
        self, tx: Transaction, reader_id: str, situation: Situation, limit: int, shown: frozenset[bytes]
    ) -> tuple[list[Card], bool]:
        """A page of cards from stories not yet shown, and whether there are more."""
        context, mutes = self._context, load_mutes(tx, reader_id)
        rules = self._rules = self._rules.refreshed(tx)
        view = ReaderView(tx, context.catalog, situation.reader)
        newest = context.catalog.entries(context.catalog.newest(LATEST_NEWS_RANK)).values()
        latest_news = min([tx.now, *(entry.published_at for entry in newest)])
        for depth in DEPTHS:
            stories = candidate_stories(context, situation, latest_news, rules.pins, depth)
            stories = _eligible(stories, shown, lambda entry: rules.blocks_out(entry) or mutes.hide(entry))
            focal = {
                entry.id: entry
                for story in stories.values()
                for entry in _pinned(story, rules.pins, situation) or view.focals(story)
            }
            if more := len({entry.story_id for entry in focal.values()}) > limit:
                break
        if not focal:
            return [], False

        entries, evidence = list(focal.values()), situation.evidence(list(focal), focal)
        members = [stories[entry.story_id] for entry in entries]
        coverage = coverage_of(members, situation.activity, tx.now)
        slate = appeal(tx.now, latest_news, evidence, coverage, situation.model.score(evidence))
        slots = page(entries, slate, rules.pins, limit, context.settings)
        texts = view.narratives([entries[place] for place in slots], stories)
        cards = []
        for place, slot in slots.items():
            entry, signals = entries[place], slate.signals_of(place)
            if narrative := texts.get(entry.id):
                why = reasons(entry, slot, signals, members[place], narrative, situation)
                cards.append(Card(entry, float(slate.scores[place]), signals, why, narrative))
        return cards, more


def _eligible(
    stories: dict[str, list[Entry]], shown: frozenset[bytes], is_barred: Callable[[Entry], bool]
) -> dict[str, list[Entry]]:
    """The one filter, after every source of candidates. A barred article is not even quoted."""
    return {
        story_id: allowed
        for story_id, story in stories.items()
        if not (shown and cursor.mark(story_id) in shown)
        if (allowed := [entry for entry in story if not is_barred(entry)])
    }


def _pinned(story: Sequence[Entry], pins: Sequence[str], situation: Situation) -> list[Entry]:
    return [entry for entry in story if entry.id in pins and entry.id not in situation.past.click_times]
