"""Seeded interactions of the last few minutes."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from typing import Any

from newsweave.schemas.fields import instant

ARTICLES = 5_000
SHOWN = 5
SPAN_SECONDS = 300
REPEATED_SHARE = 0.02
Item = dict[str, Any]


def interactions(count: int, readers: int, click_share: float, seed: int) -> list[Item]:
    """Readers are drawn evenly, so that a batch seldom holds one twice. A few events are sent again."""
    chance, start = random.Random(seed), time.time() - SPAN_SECONDS
    events: list[Item] = []
    for number in range(count):
        if events and chance.random() < REPEATED_SHARE:
            events.append(chance.choice(events))
        else:
            when = start + SPAN_SECONDS * number / count
            events.append(_event(chance, f"{seed}-{number}", chance.randrange(readers), when, click_share))
    return events


def first_clicks(readers: range) -> Iterator[Item]:
    """One for each reader."""
    chance = random.Random(readers.start)
    return (_event(chance, "first", reader, time.time() - SPAN_SECONDS, 1) for reader in readers)


def as_lines(events: Sequence[Item]) -> bytes:
    return "\n".join(map(json.dumps, events)).encode()


def _event(chance: random.Random, event_id: str, reader: int, when: float, click_share: float) -> Item:
    # A few articles draw most of the attention.
    articles = (f"article-{int(ARTICLES * chance.random() ** 3)}" for _ in range(SHOWN))
    event = {"id": event_id, "reader_id": f"reader-{reader}", "time": instant(when).isoformat()}
    if chance.random() < click_share:
        return event | {"type": "click", "article_id": next(articles)}
    return event | {"type": "impression", "article_ids": list(dict.fromkeys(articles))}
