"""Seeded traffic, and what it must add up to."""

import json
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

from newsweave.schemas.fields import instant

PUBLISHER = "desk"
ARTICLES_PER_SEND = 50
INTERACTIONS_PER_SEND = 250
SHOWN = 5
MALFORMED = (b'{"type": "click"', b'{"type": "stare", "id": 1}', b"[7]")
CODECS = ("snappy", "lz4", "zstd", "gzip", None)
Item = dict[str, Any]


@dataclass(frozen=True)
class Send:
    """A POST, or else one Kafka message for each item, compressed by the `codec`."""

    path: str
    items: Sequence[Item]
    by_kafka: bool = False
    malformed: Sequence[bytes] = ()
    codec: str | None = None

    @property
    def lines(self) -> list[bytes]:
        return [*(json.dumps(item).encode() for item in self.items), *self.malformed]

    def without_withdrawals(self) -> "Send | None":
        """Its articles, if it has any."""
        kept = [each for each in self.items if self.path == "/v1/articles" and "status" not in each]
        return Send(self.path, kept) if kept else None


@dataclass
class Workload:
    """`clicks` and `impressions` are counted here, apart from any system under test."""

    sends: list[Send] = field(default_factory=list)
    clicks: Counter[tuple[str, str]] = field(default_factory=Counter)
    impressions: Counter[str] = field(default_factory=Counter)


def make_workload(articles: Sequence[Item], interactions: int, seed: int) -> Workload:
    """Articles and interactions interleaved; later, one article in ten is corrected or withdrawn."""
    chance, workload, now = random.Random(seed), Workload(), time.time()
    # An undated article would get the time of its arrival, which differs between runs.
    dated = {"published_at": instant(now - 3600).isoformat()}
    articles = [dated | each | {"id": f"{PUBLISHER}:{each['id']}", "version": 1} for each in articles]
    ids = [each["id"] for each in articles]
    events = []
    for number in range(interactions):
        reader = f"reader-{chance.randrange(max(interactions // 25, 1))}"
        event = {
            "id": str(number),
            "reader_id": reader,
            "time": instant(now - chance.uniform(60, 7200)).isoformat(),
        }
        if chance.random() < 0.4:
            # A few articles draw most clicks.
            clicked = ids[int(len(ids) * chance.random() ** 3)]
            events.append(event | {"type": "click", "article_id": clicked})
            workload.clicks[reader, clicked] += 1
        else:
            shown = chance.sample(ids, SHOWN)
            events.append(event | {"type": "impression", "article_ids": shown})
            workload.impressions.update(shown)
    changes = [
        {"id": each["id"], "version": 2, "status": "canceled"}
        if chance.random() < 0.3
        # A fresh date also brings LLM themes.
        else each
        | {
            "version": 2,
            "title": f"Update: {each.get('title', '')}",
            "published_at": instant(now - 60).isoformat(),
        }
        for each in chance.sample(articles, len(articles) // 10)
    ]
    size = min(ARTICLES_PER_SEND, max(len(articles) // 20, 1))
    streams = [
        _sends("/v1/articles", articles, size) + _sends("/v1/articles", changes, max(size // 5, 1)),
        _sends("/v1/events", events, INTERACTIONS_PER_SEND),
    ]
    placed = [(number / len(stream), send) for stream in streams for number, send in enumerate(stream)]
    workload.sends = [send for _, send in sorted(placed, key=lambda pair: pair[0])]
    return workload


def disturbed(sends: Sequence[Send], seed: int) -> list[Send]:
    """The same content, with repeats, late arrivals and malformed items, and some of it through Kafka."""
    chance, codecs = random.Random(seed), cycle(CODECS)
    placed: list[tuple[float, Send]] = []
    for number, send in enumerate(sends):
        of_readers = send.path == "/v1/events"
        late = of_readers and chance.random() < 0.15
        by_kafka = of_readers and chance.random() < 0.3
        bad = [chance.choice(MALFORMED)] if by_kafka or chance.random() < 0.3 else []
        first = Send(send.path, send.items, by_kafka, bad, next(codecs) if by_kafka else None)
        placed.append((chance.uniform(number, len(sends)) if late else number, first))
        if chance.random() < 0.15:
            # An article that is repeated after its correction or withdrawal is also stale.
            again = Send(send.path, send.items, of_readers and chance.random() < 0.5)
            placed.append((chance.uniform(number + 1, len(sends) + 1), again))
    return [send for _, send in sorted(placed, key=lambda pair: pair[0])]


def _sends(path: str, items: Sequence[Item], size: int) -> list[Send]:
    return [Send(path, items[start : start + size]) for start in range(0, len(items), size)]
