"""The whole embedded system in the test's process, with the real encoder and a clock that tests move."""

import json
import time
from urllib.parse import quote

from newsweave.ingest.embargoes import release_due
from newsweave.ingest.sources import SAMPLE
from newsweave.narratives import analysis
from newsweave.runtime.worker import Worker

SAMPLE_ARTICLES = [json.loads(line) for line in SAMPLE.read_text().splitlines()]
DEADLINE_SECONDS = 300


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        self.now += 0.001
        return self.now


def eventually(condition, seconds=DEADLINE_SECONDS):
    """The condition's first true value. The deadline only ends a hung test; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return value


class Api:
    """A user's calls, over any httpx client."""

    def __init__(self, http):
        self.http = http

    def settle(self):
        def idle():
            status = self.get("/v1/status")
            return not (any(status["lag"].values()) or status["unanalysed"])

        eventually(lambda: idle() and idle())

    def get(self, path, **params):
        reply = self.http.get(path, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def post(self, path, items):
        reply = self.http.post(path, json=list(items))
        assert reply.status_code == 202, reply.text
        self.settle()
        return reply.json()

    def publish(self, *articles):
        return self.post("/v1/articles", articles)

    def click(self, reader, *article_ids, **fields):
        clicks = [
            {"id": f"click-{each}", "type": "click", "reader_id": reader, "article_id": each} | fields
            for each in article_ids
        ]
        return self.post("/v1/events", clicks)

    def article(self, article_id):
        return self.get(f"/v1/articles/{quote(article_id, safe='')}")

    def related(self, article_id):
        return [
            item["article"]["id"]
            for item in self.get(f"/v1/articles/{quote(article_id, safe='')}/related")["items"]
        ]

    def feed(self, reader="anyone", limit=10):
        return self.get(f"/v1/readers/{reader}/feed", limit=limit)["items"]

    def feed_ids(self, reader="anyone", limit=10):
        return [item["article"]["id"] for item in self.feed(reader, limit)]

    def profile(self, reader):
        return self.get(f"/v1/readers/{reader}/profile")


class System(Api):
    def __init__(self, http, embedded, clock):
        super().__init__(http)
        self.embedded = embedded
        self.context = embedded.context
        self.clock = clock
        self.analyses = True

    def settle(self):
        assert self.embedded.runner.settle(DEADLINE_SECONDS)
        while self.analyses and self.embedded.tasks[analysis.TASK].step():
            assert self.embedded.runner.settle(DEADLINE_SECONDS)

    def pass_time(self, seconds):
        """Moves the clock, and releases the articles whose embargo ends meanwhile."""
        self.clock.now += seconds
        with self.context.database.transaction() as tx:
            release_due(tx)
        self.settle()

    def run_jobs(self, llm, *kinds):
        """Works through the due LLM jobs of the given kinds."""
        self.settle()
        worker = Worker(self.context.database, kinds, lambda: llm, self.context.settings.llm_calls_per_hour)
        while worker.step():
            self.settle()
