"""A client that behaves as the manual asks: it repeats a request until it is accepted."""

import asyncio
import secrets
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import httpx2

from benchmarks.cluster.workload import PUBLISHER, Send
from newsweave.config.errors import Unavailable
from newsweave.events.inputs import INTERACTIONS_IN
from newsweave.runtime.kafka.broker import Broker

SECRET = secrets.token_hex(16)
API_KEYS = f"{PUBLISHER}:admin:{SECRET}"
DEADLINE_SECONDS = 900


def until(condition: Callable[[], Any], pause: float = 0.2) -> Any:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the cluster did not get there")
        time.sleep(pause)
    return value


class Publisher:
    def __init__(self, url: str, broker: Broker | None = None) -> None:
        self.http = httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {SECRET}"}, timeout=120)
        self.refusals = 0
        self.broker = broker

    def attempt(
        self, method: str, path: str, expected: Collection[int] = (), **request: Any
    ) -> httpx2.Response | None:
        """None if the system asks for another try. Any other error is a failure of the run."""
        with suppress(httpx2.TransportError):
            reply = self.http.request(method, path, **request)
            if reply.status_code not in (429, 503):
                return reply if reply.status_code in expected else reply.raise_for_status()
        self.refusals += 1
        return None

    def get(self, path: str, **params: Any) -> Any:
        return until(lambda: self.attempt("GET", path, params=params)).json()

    def is_served(self, article_id: str) -> bool:
        return until(lambda: self.attempt("GET", f"/v1/articles/{article_id}", (404, 410))).is_success

    def send(self, send: Send) -> None:
        if send.by_kafka:
            until(lambda: asyncio.run(self._produce(send)))
        else:
            until(lambda: self.attempt("POST", send.path, content=b"\n".join(send.lines)))

    def settle(self) -> None:
        def idle() -> bool:
            status = self.get("/v1/status")
            return status["ready"] and not any(status["lag"].values())

        until(lambda: idle() and idle(), pause=0.5)

    async def _produce(self, send: Send) -> bool:
        assert self.broker
        with suppress(Unavailable):
            async with self.broker.producer(compression_type=send.codec) as producer:
                topic = self.broker.named(INTERACTIONS_IN.name)
                await asyncio.gather(*[await producer.send(topic, line) for line in send.lines])
            return True
        return False
