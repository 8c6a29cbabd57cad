"""The costliest input within the limits that we have found, of each kind."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from itertools import count
from multiprocessing.connection import Connection

from benchmarks.speed.archive import article_id
from benchmarks.speed.embedded import Client

READER = "mallory"
OWN = f"/v1/readers/{READER}"
WORDS = "harbour council budget storm ferry minister court school strike market river police".split()  # noqa: SIM905
# Stands in a body for what must differ from one request to the next.
FRESH = "@@@@@@"


@dataclass(frozen=True)
class Flood:
    """Sent without pause on each connection, whatever the answer."""

    method: str
    path: str
    body: Callable[[], object] = lambda: None
    connections: int = 8


def _prose(characters: int) -> str:
    chance = random.Random(characters)
    sentences = (" ".join(chance.choices(WORDS, k=9)).capitalize() + "." for _ in range(characters // 50))
    return " ".join(sentences)[:characters]


def _lists(kind: str, events: int) -> list[object]:
    ids = [[f"{FRESH}{event}-{n}" for n in range(1_000)] for event in range(events)]
    return [{"type": kind, "reader_id": READER, "article_ids": each} for each in ids]


def _articles(items: int, characters: int) -> list[object]:
    text = _prose(characters)
    return [
        {"id": f"{FRESH}{n}", "title": f"{WORDS[n % 12]} {FRESH} {n}", "body": text} for n in range(items)
    ]


def _markup() -> str:
    item = (
        f"<item><title>T</title><description><![CDATA[{'<b>' * 1_500}{'<p>x' * 1_500}]]></description></item>"
    )
    return (
        f"<?xml version='1.0'?>{chr(10) * 60_000}<rss version='2.0'><channel>{item * 1_400}</channel></rss>"
    )


def _clicks(items: int) -> list[object]:
    return [{"type": "click", "reader_id": f"{FRESH}{n}", "article_id": article_id(n)} for n in range(items)]


LISTS = Flood("POST", "/v1/events", lambda: _lists("click", 2))
INTERESTS = Flood("PUT", f"{OWN}/interests", lambda: {"interests": [f"{n}{'q;' * 99}" for n in range(20)]})
MUTES = Flood("PUT", f"{OWN}/mutes", lambda: dict.fromkeys(range(998), 0))
PAGES = Flood("GET", f"{OWN}/feed?limit=100", connections=32)
RANKS = Flood(
    "POST", "/v1/rank", lambda: {"reader_id": READER, "article_ids": [*map(article_id, range(1_000))]}
)
PROFILES = Flood("GET", f"{OWN}/profile")

# What the token sends, and what the key sends meanwhile.
ROUNDS = {
    "long clicks; 10,000 short articles": (
        LISTS,
        Flood("POST", "/v1/articles", lambda: _articles(10_000, 200)),
    ),
    "long interests; 16 MB of long articles": (
        INTERESTS,
        Flood("POST", "/v1/articles", lambda: _articles(80, 199_000)),
    ),
    "faulty mutes; 16 MB of nested markup": (MUTES, Flood("POST", "/v1/articles", _markup)),
    "pages of 100; 10,000 clicks": (PAGES, Flood("POST", "/v1/events", lambda: _clicks(10_000))),
    "1,000 to rank; 500 lists of 1,000": (
        RANKS,
        Flood("POST", "/v1/events", lambda: _lists("impression", 500)),
    ),
    "profiles; single articles": (PROFILES, Flood("POST", "/v1/articles", lambda: _articles(1, 15_000), 32)),
    "long clicks; withdrawals": (LISTS, Flood("DELETE", f"/v1/articles/rival:{FRESH}", connections=32)),
    "long interests; pages of 100": (INTERESTS, PAGES),
}


def send(port: int, name: str, credentials: tuple[str, str], orders: Connection) -> None:
    """A process's work. It floods from the first order to the second, and then answers with the statuses."""
    statuses, numbers, begun = Counter[str](), count(), threading.Event()

    def repeat(who: str, credential: str, flood: Flood, body: bytes | None) -> None:
        client = Client(port, credential)
        begun.wait()
        while True:
            fresh = f"{next(numbers):06}"
            with suppress(OSError, HTTPException):
                status, _ = client.send(
                    flood.method,
                    flood.path.replace(FRESH, fresh),
                    body and body.replace(FRESH.encode(), fresh.encode()),
                )
                statuses[f"{who} {status}"] += 1
                continue
            client = Client(port, credential)
            time.sleep(0.01)

    for who, credential, flood in zip(("token", "key"), credentials, ROUNDS[name], strict=True):
        content = flood.body()
        body = (
            None
            if content is None
            else (content if isinstance(content, str) else json.dumps(content)).encode()
        )
        for _ in range(flood.connections):
            threading.Thread(target=repeat, args=(who, credential, flood, body), daemon=True).start()
    orders.send("ready")
    orders.recv()
    begun.set()
    orders.recv()
    orders.send(dict(statuses))
