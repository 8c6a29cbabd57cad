"""A running system with an archive and readers, and what one reader's visit takes."""

import json
import random
import time
from collections.abc import Iterable
from itertools import islice

from benchmarks.speed.archive import Archive, Item, article_id
from benchmarks.speed.embedded import ACCEPTED, Client

REGULARS = 500
# The other clicks come from search and links, and fall anywhere in the archive.
CLICKS_FROM_FEEDS = 0.5


class Site:
    def __init__(self, port: int, archive: Archive, seed: int | None = None) -> None:
        self.client = Client(port)
        self.archive = archive
        self.numbers = range(self.client.call("/v1/status")["articles"])
        # A new generation is a new set of regulars.
        self.generation = 0
        self.random = random.Random(seed)
        self._last_feeds: dict[str, list[str]] = {}

    def fill(self, articles: int) -> None:
        """Does nothing to a site that is full."""
        if missing := range(len(self.numbers), articles):
            self.send("/v1/articles?bulk=true", map(self.archive.article, reversed(missing)), 500)
            self.numbers = range(articles)
            self.add_regulars()

    def add_regulars(self) -> None:
        """Each has 5 to 60 clicks, and has seen 5 to 20 lists."""
        events = []
        for reader_id in map(self._regular, range(REGULARS)):
            events += [click(reader_id, self.any_article()) for _ in range(self.random.randint(5, 60))]
            for _ in range(self.random.randint(5, 20)):
                events.append(impression(reader_id, self.any_articles(10)))
        self.send("/v1/events", events, 1_000)

    def send(self, path: str, items: Iterable[Item], at_once: int) -> None:
        """Waits while it is refused as overload, and then until all is handled."""
        remaining = iter(items)
        while batch := list(islice(remaining, at_once)):
            body = json.dumps(batch).encode()
            while (status := self.client.send("POST", path, body)[0]) == 429:
                time.sleep(1)
            if status not in ACCEPTED:
                raise RuntimeError(f"{path} answered {status}")
        self.client.settle()

    def any_article(self) -> str:
        return article_id(self.random.choice(self.numbers))

    def any_articles(self, count: int) -> list[str]:
        return list(map(article_id, self.random.sample(self.numbers, count)))

    def any_regular(self) -> str:
        return self._regular(self.random.randrange(REGULARS))

    def click_then_feed(self, reader_id: str) -> tuple[float, float]:
        """The seconds of each. Raises unless the feed is full, and knows of the click."""
        offered = self._last_feeds.get(reader_id)
        from_feed = offered and self.random.random() < CLICKS_FROM_FEEDS
        clicked = self.random.choice(offered) if offered and from_feed else self.any_article()
        clicking, _ = self.timed("/v1/events", [click(reader_id, clicked)])
        reading, feed = self.timed(f"/v1/readers/{reader_id}/feed")
        shown = self._last_feeds[reader_id] = [item["article"]["id"] for item in feed["items"]]
        if len(shown) < 10 or clicked in shown:
            raise RuntimeError(f"{reader_id} clicked {clicked}, and then got {shown}")
        return clicking, reading

    def timed(self, path: str, payload: object = None) -> tuple[float, Item]:
        """The client's own JSON is left out of the time."""
        body = None if payload is None else json.dumps(payload).encode()
        start = time.perf_counter()
        status, answer = self.client.send("POST" if body else "GET", path, body)
        seconds = time.perf_counter() - start
        if status not in ACCEPTED:
            raise RuntimeError(f"{path} answered {status}: {answer[:300]!r}")
        return seconds, json.loads(answer)

    def _regular(self, number: int) -> str:
        return f"regular-{self.generation}-{number}"


def click(reader_id: str, clicked: str) -> Item:
    return {"type": "click", "reader_id": reader_id, "article_id": clicked}


def impression(reader_id: str, shown: list[str]) -> Item:
    return {"type": "impression", "reader_id": reader_id, "article_ids": shown}
