"""How many generations readers need: a month of news and readers, through the embedded system."""

import random
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import groupby
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from fastapi.testclient import TestClient
from sqlalchemy import func, select

from newsweave.cli.embedded import EmbeddedSystem, open_context
from newsweave.config.durations import DAY
from newsweave.config.settings import Settings
from newsweave.evaluation.stories.datasets import ANSWERS, Record
from newsweave.narratives import analysis
from newsweave.runtime.jobs import Kind
from newsweave.storage.tables.runtime import jobs

RECENT_DAYS = 7
PATIENCE_SECONDS = 600
FEEDS_BETWEEN_PAUSES = 200
READERS_AT_ONCE = 4


class _Month:
    """Each day's news arrives, then that day's readers click and ask for a feed."""

    def __init__(self, system: EmbeddedSystem, http: TestClient) -> None:
        self.cards: list[Record] = []
        self._system, self._http = system, http
        self._random = random.Random(0)
        self._days: list[list[Record]] = []

    def live(self, news: list[Record], readers: Sequence[str]) -> None:
        self._days.append(news)
        self._post("/v1/articles", [{key: row[key] for key in row if key not in ANSWERS} for row in news])
        by_category: defaultdict[str, list[str]] = defaultdict(list)
        for day in self._days[-RECENT_DAYS:]:
            for row in day:
                by_category[row.get("category") or ""].append(row["id"])
        for start in range(0, len(readers), FEEDS_BETWEEN_PAUSES):
            some = readers[start : start + FEEDS_BETWEEN_PAUSES]
            self._post(
                "/v1/events", [click for reader in some for click in self._clicks(reader, by_category)]
            )
            # The test client also waits while a feed's demand is gathered, so several ask at once.
            with ThreadPoolExecutor(READERS_AT_ONCE) as pool:
                self.cards += [card for cards in pool.map(self._feed, some) for card in cards]
        self._settle()

    def _feed(self, reader: str) -> list[Record]:
        feed = self._http.get(f"/v1/readers/{reader}/feed", params={"limit": 10}).raise_for_status()
        return [_card(item["narrative"], len(self._days)) for item in feed.json()["items"]]

    def _clicks(self, reader: str, by_category: dict[str, list[str]]) -> list[Record]:
        liked = self._random.sample(sorted(by_category), min(self._random.randint(1, 2), len(by_category)))
        offered = [each for category in liked for each in by_category[category]]
        clicked = self._random.sample(offered, min(self._random.randint(3, 10), len(offered)))
        return [{"type": "click", "reader_id": reader, "article_id": each} for each in clicked]

    def _post(self, path: str, items: list[Record]) -> None:
        self._http.post(path, json=items).raise_for_status()
        self._settle()

    def _settle(self) -> None:
        is_analysing = True
        while is_analysing:
            if not self._system.runner.settle(PATIENCE_SECONDS):
                raise TimeoutError("The system did not catch up")
            is_analysing = self._system.tasks[analysis.TASK].step() is True


def simulate(rows: Sequence[Record], settings: Settings, readers: int) -> dict[str, Any]:
    """Uses the last month of `rows`. No job runs or expires, so the queue counts the generations needed."""
    month = [row for row in rows if row["published_at"][:7] == rows[-1]["published_at"][:7]]
    days = [list(news) for _, news in groupby(month, lambda row: row["published_at"][:10])]
    clock = [datetime.fromisoformat(month[0]["published_at"]).timestamp()]
    with TemporaryDirectory() as folder:
        own = Settings.model_construct(data_dir=Path(folder), encoder_model=settings.encoder_model)
        with open_context(own, clock=lambda: clock[0]) as context:
            system = EmbeddedSystem(context)
            system.runner.start()
            try:
                with TestClient(system.app, "http://127.0.0.1") as http:
                    simulation = _Month(system, http)
                    for number, news in enumerate(days):
                        clock[0] = datetime.fromisoformat(news[0]["published_at"]).timestamp() + DAY / 4
                        simulation.live(news, [f"reader-{n}" for n in range(number, readers, len(days))])
            finally:
                system.runner.stop()
            with context.database.transaction() as tx:
                needed = tx.value(select(func.count()).where(jobs.c.kind == Kind.NARRATIVE.label))
    return {"articles": len(month), "readers": readers} | _figures(simulation.cards, needed)


def _card(narrative: Record, day: int) -> Record:
    return {
        "occasion": (narrative["story_id"], day),
        "text": hash(tuple(sentence["text"] for sentence in narrative["sentences"])),
        "sources": len(narrative["sources"]),
        "whats_new": narrative["whats_new"],
    }


def _figures(cards: Sequence[Record], needed: int) -> dict[str, Any]:
    fused = [card for card in cards if card["sources"] > 1 and not card["whats_new"]]
    texts = defaultdict(set)
    for card in fused:
        texts[card["occasion"]].add(card["text"])
    return {
        "shown": len(cards),
        "generations": needed,
        "shown_for_each_generation": len(cards) / max(needed, 1),
        "with_several_sources": len(fused) / len(cards),
        "whats_new": fmean(card["whats_new"] for card in cards),
        "fused_stories_told_in_several_ways_on_one_day": fmean(
            [len(each) > 1 for each in texts.values()] or [0]
        ),
    }
