"""Requests that are each sent once, so that what was stored can be held against what was answered."""

from collections import Counter
from dataclasses import dataclass
from itertools import count

import httpx2

from benchmarks.cluster.outcome import Outcome
from benchmarks.cluster.workload import PUBLISHER, Item

# Small requests share a transaction, and a large one has its own.
CLICKS_PER_SEND = (2, 250)
ARTICLES_PER_SEND = 25
READERS = 5_000
ARTICLES, EVENTS, FEEDS = "articles", "events", "feeds"


@dataclass(frozen=True)
class Answer:
    """`status` is 0 if none came. `detail` is a refusal's."""

    kind: str
    number: int
    status: int
    has_retry_after: bool = False
    detail: str = ""


class Ledger:
    """Any number of threads may use it, each with a client of its own."""

    def __init__(self) -> None:
        self.answers: list[Answer] = []
        self._numbers = count()

    def ask(self, http: httpx2.Client, kind: str) -> Answer:
        number = next(self._numbers)
        try:
            if kind == FEEDS:
                reply = http.get(f"/v1/readers/reader-{number % READERS}/feed")
            else:
                reply = http.post(f"/v1/{kind}", json=_clicks(number) if kind == EVENTS else _news(number))
        except httpx2.TransportError as error:
            answer = Answer(kind, number, 0, detail=repr(error))
        else:
            detail = "" if reply.is_success else reply.json()["detail"]
            answer = Answer(kind, number, reply.status_code, "Retry-After" in reply.headers, detail)
        self.answers.append(answer)
        return answer

    def discrepancies(self, found: Outcome, refusal: int) -> dict[str, int]:
        """Every figure must be zero. `refusal` is the one error status that is allowed."""
        accepted = [each for each in self.answers if each.status == 202]
        clicks = Counter(
            item["article_id"] for each in accepted if each.kind == EVENTS for item in _clicks(each.number)
        )
        articles = {item["id"] for each in accepted if each.kind == ARTICLES for item in _news(each.number)}
        counted, remembered = Counter[str](), Counter[str]()
        for (article_id, _), (number, _) in found.counts.items():
            counted[article_id] += number
        for (_, article_id), (number, _) in found.histories.items():
            remembered[article_id] += number
        return {
            "other failures": sum(each.status not in (200, 202, refusal) for each in self.answers),
            "refusals without Retry-After": sum(
                each.status == refusal and not each.has_retry_after for each in self.answers
            ),
            "clicks lost": (clicks - (counted & remembered)).total(),
            "clicks counted twice, or though refused": ((counted | remembered) - clicks).total(),
            "articles lost": len(articles - found.placed),
            "articles stored though refused": len(found.live - articles),
        }


def tally(answers: list[Answer]) -> dict[str, int]:
    return dict(
        sorted(Counter(f"{each.kind} {each.status} {each.detail}".strip() for each in answers).items())
    )


def _clicks(number: int) -> list[Item]:
    """All on one article that no other request names."""
    name, size = f"{PUBLISHER}:clicked-{number}", CLICKS_PER_SEND[number % len(CLICKS_PER_SEND)]
    readers = [f"reader-{(number * size + each) % READERS}" for each in range(size)]
    return [{"id": name, "type": "click", "reader_id": each, "article_id": name} for each in readers]


def _news(number: int) -> list[Item]:
    return [
        {"id": f"{PUBLISHER}:{number}-{each}", "title": f"Timetable {number} changes on line {each}"}
        for each in range(ARTICLES_PER_SEND)
    ]
