"""The steps of a feed, in order. It reads the view and the tables, and calls no other service."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsweave.ranking.appeal import appeal, coverage_of
from newsweave.ranking.candidates import Candidates
from newsweave.ranking.counters import Counters
from newsweave.ranking.eligibility import Eligibility
from newsweave.ranking.languages import unread_languages
from newsweave.ranking.ordering import page
from newsweave.ranking.readings import News
from newsweave.ranking.reasons import interests_met, reasons
from newsweave.ranking.situation import Situation
from newsweave.ranking.stories import Stories
from newsweave.ranking.texts import Text, Texts
from newsweave.ranking.trends import Trends, trends_at
from newsweave.ranking.warming import Warmer
from newsweave.registry.deployment import RANKER
from newsweave.registry.serving import Served
from newsweave.runtime.service import Context
from newsweave.scoring.crowd import Crowd, crowd_at
from newsweave.scoring.model import BuiltIn, Model, Trained
from newsweave.scoring.past import past_of
from newsweave.storage.changes import read_marks
from newsweave.storage.lookup import Lookup
from newsweave.storage.members import Member
from newsweave.storage.mutes import load_mutes
from newsweave.storage.readers import load_reader
from newsweave.storage.transaction import Transaction
from newsweave.storage.visibility import Visibility

# For each card of a page, so many articles of each kind are candidates; more only if too few are eligible.
DEPTHS = (2, 8, 40, 320)
SMALLEST_PAGE = 10
DEEPEST = 3_200


class Card(NamedTuple):
    focal: Member
    score: float
    signals: dict[str, float]
    reasons: list[str]
    text: Text
    reports: int


class Page(NamedTuple):
    cards: list[Card]
    has_more: bool
    model_version: int
    time: float


class Ranker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._counters = Counters()
        self._crowd: Crowd | None = None
        self._trends: Trends | None = None
        self._models = Served[Model](context.settings, context.database, RANKER, Trained, BuiltIn())
        self._candidates = Candidates()
        self._stories = Stories(context.own_index)
        self._texts = Texts()
        self._news = News()
        self.warmer = Warmer(context, self._stories, self._texts)

    def catch_up(self, tx: Transaction) -> None:
        """Loads the articles, counts and models that a request would otherwise wait for."""
        self._counters.activity(tx, marks := read_marks(tx))
        self._models.get(tx)
        with self._context.own_index.roster(tx, marks):
            pass

    def situation(self, tx: Transaction, reader_id: str) -> Situation:
        self.warmer.disturb()
        reader, model, marks = load_reader(tx, reader_id), self._models.get(tx, reader_id), read_marks(tx)
        activity, index = self._counters.activity(tx, marks), self._context.own_index
        rules = self._context.catalog.rules(tx, marks)
        with index.roster(tx, marks) as roster:
            crowd = self._crowd = crowd_at(tx.now, self._crowd, activity, roster)
            past, languages = past_of(reader, roster), roster.languages
        lookup = Lookup(self._context.catalog, index, tx)
        return Situation(tx.now, lookup, rules, activity, crowd, reader, past, languages, *model)

    def rank(
        self, tx: Transaction, reader_id: str, article_ids: Sequence[str]
    ) -> tuple[dict[str, float], int]:
        """A score for every id, known or not, and the model's version."""
        situation, ids = self.situation(tx, reader_id), list(dict.fromkeys(article_ids))
        scores = situation.model.score(situation.evidence(ids)).tolist() if ids else []
        return dict(zip(ids, scores, strict=True)), situation.version

    def feed(
        self,
        tx: Transaction,
        reader_id: str,
        limit: int,
        shown: frozenset[bytes],
        chosen_languages: Sequence[str] = (),
        accepted_languages: Sequence[str] = (),
    ) -> Page:
        """Cards from stories not yet shown, in the reader's languages unless none is left."""
        situation = self.situation(tx, reader_id)
        now, rules = situation.now, situation.rules
        everyones, readers = (
            Visibility(now, rules.blocks),
            Visibility(now, rules.blocks, load_mutes(tx, reader_id)),
        )
        own = unread_languages(
            situation.languages, chosen_languages, situation.past.clicked, accepted_languages
        )
        for unread in (own, frozenset[str]()):
            eligibility = Eligibility(situation, readers, shown, self._news, unread)
            for each in DEPTHS:
                depth = min(each * max(limit, SMALLEST_PAGE) + len(shown), DEEPEST)
                with situation.roster() as roster:
                    drawn = self._candidates.draw(roster, situation, depth, unread)
                    candidates = self._stories.now(roster, [each.story_id for each in drawn], everyones)
                    latest_news = self._candidates.latest_news(roster, now)
                    trends = self._trends = trends_at(now, self._trends, situation.activity, roster)
                stories = eligibility.focals(drawn, candidates)
                if has_more := eligibility.fills(stories, limit):
                    break
            if not unread or eligibility.has_readable(stories):
                break
        if not (focals := list(stories)):
            return Page([], False, situation.version, now)

        evidence = situation.evidence([focal.id for focal in focals])
        coverage = coverage_of(stories, evidence, trends)
        slate = appeal(now, latest_news, evidence, coverage, situation.model.score(evidence))
        slots = page(focals, slate, rules.pins, limit, self._context.settings, eligibility.confirmed)
        chosen = {focals[place]: eligibility.quotable(stories[focals[place]]) for place in slots}
        texts = self._texts.of(chosen, eligibility.visits, situation.lookup)
        met = interests_met(
            situation, readers, list(chosen), evidence.sheet.take(np.fromiter(slots, np.intp)).dual()
        )
        cards = []
        for (place, slot), interest in zip(slots.items(), met, strict=True):
            focal, signals = focals[place], slate.signals_of(place)
            if text := texts.get(focal):
                reports = chosen[focal].reports
                why = reasons(slot, signals, interest, text.whats_new, reports)
                cards.append(Card(focal, float(slate.scores[place]), signals, why, text, reports))
        return Page(cards, has_more, situation.version, now)
