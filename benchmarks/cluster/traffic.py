"""The clients of a fault run: a publisher, and a reader who looks for what has been withdrawn."""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from benchmarks.cluster.publisher import Publisher, until
from benchmarks.cluster.workload import PUBLISHER, Send
from newsweave.schemas.fields import instant

CANARY = f"{PUBLISHER}:canary-"
SUBJECT = "lighthouse closes for repairs"


class Canaries:
    """Articles that lead one reader's feed until they are withdrawn, one in each fault."""

    def __init__(self, publisher: Publisher, count: int) -> None:
        self._publisher = publisher
        # One more stays, to show that the reader would have seen the others.
        self._live = [f"Skerry{number:03}" for number in range(count + 1)]
        self.withdrawn: list[str] = []
        self.looks = self.leaks = 0

    def publish(self) -> None:
        dated = {"version": 1, "published_at": instant(time.time()).isoformat()}
        articles = [{"id": CANARY + name, "title": f"{name} {SUBJECT}", **dated} for name in self._live]
        self._publisher.send(Send("/v1/articles", articles))
        interests = {"interests": [SUBJECT]}
        until(lambda: self._publisher.attempt("PUT", "/v1/readers/keeper/interests", json=interests))
        self._publisher.settle()

    def withdraw_one(self) -> None:
        """One that the reader is being shown, if there is any."""
        shown = self.shown()
        name = shown[0] if shown else self._live[0]
        until(lambda: self._publisher.attempt("DELETE", f"/v1/articles/{CANARY}{name}"))
        self._live.remove(name)
        self.withdrawn.append(name)

    def shown(self) -> list[str]:
        """The live ones in the reader's feed. Counts each withdrawn one that is served as a leak."""
        gone = list(self.withdrawn)
        feed = str(self._publisher.get("/v1/readers/keeper/feed", limit=50))
        self.looks += 1
        self.leaks += sum(name in feed or self._publisher.is_served(CANARY + name) for name in gone)
        return [name for name in self._live if name in feed]


class Traffic:
    """Spreads the sends over the faults: one share as each begins, and one while it lasts."""

    def __init__(self, publisher: Publisher, sends: Sequence[Send], faults: int) -> None:
        self.publisher = publisher
        self.canaries = Canaries(publisher, faults)
        self.sent: list[Send] = []
        shares = 2 * faults
        self._pending = [
            sends[len(sends) * number // shares : len(sends) * (number + 1) // shares]
            for number in range(shares)
        ]
        self._sender, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._calls: list[Future[object]] = []

    def __enter__(self) -> Self:
        self.canaries.publish()
        return self

    def __exit__(self, *_: object) -> None:
        for pool in (self._sender, self._reader):
            pool.shutdown(wait=False, cancel_futures=True)

    def let_in(self, *, withdrawing: bool = False) -> None:
        """Starts the next share, and does not wait for it."""
        self.sent += (share := self._pending.pop(0))
        self.send(share)
        feed = f"/v1/readers/reader-{len(self._pending)}/feed"
        self._calls.append(self._reader.submit(self.publisher.get, feed))
        self._calls.append(
            self._reader.submit(self.canaries.withdraw_one if withdrawing else self.canaries.shown)
        )

    def send(self, sends: Sequence[Send]) -> None:
        self._calls += [self._sender.submit(self.publisher.send, send) for send in sends]

    def await_answers(self) -> None:
        while self._calls:
            self._calls.pop(0).result()
