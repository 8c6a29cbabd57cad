"""The cost of interactions that are posted to `newsweave up`."""

import time
from collections.abc import Sequence

from benchmarks.cluster.timings import cpu_seconds
from benchmarks.speed.embedded import Client
from benchmarks.speed.traffic.events import Item, as_lines
from benchmarks.speed.traffic.streamed import Cost
from scripts.processes import Process


def posted_cost(server: Process, path: str, items: Sequence[Item], batch: int) -> Cost:
    """From the first request until every service has handled them all."""
    client = Client(server.port)
    bodies = [as_lines(items[start : start + batch]) for start in range(0, len(items), batch)]
    began, spent = time.perf_counter(), cpu_seconds(server)
    for body in bodies:
        status, answer = client.send("POST", path, body)
        if status != 202 or b'"errors":[]' not in answer:
            raise RuntimeError(f"{path} answered {status}: {answer[-300:]!r}")
    client.settle()
    cost = Cost(time.perf_counter() - began, cpu_seconds(server) - spent)
    if client.call("/v1/status")["dead_letters"]:
        raise RuntimeError("Some events were set aside")
    return cost
