"""The cost of articles and interactions that are posted to `newsweave up`."""

import asyncio
import re
import time
from collections.abc import Iterator, Sequence

from benchmarks.cluster.timings import cpu_seconds
from benchmarks.speed.embedded import Client
from benchmarks.speed.traffic.events import Item, as_lines
from benchmarks.speed.traffic.streamed import Cost
from scripts.processes import Process

_LENGTH = re.compile(rb"content-length: (\d+)")


def posted_cost(server: Process, path: str, items: Sequence[Item], batch: int, clients: int = 1) -> Cost:
    """From the first request until every service has handled them all. A client waits for each answer."""
    bodies = [as_lines(items[start : start + batch]) for start in range(0, len(items), batch)]
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n".encode()
    requests = iter([b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body) for body in bodies])

    async def post_all() -> None:
        await asyncio.gather(*(_post(server.port, requests) for _ in range(clients)))

    client = Client(server.port)
    began, spent = time.perf_counter(), cpu_seconds(server)
    asyncio.run(post_all())
    client.settle()
    cost = Cost(time.perf_counter() - began, cpu_seconds(server) - spent)
    if client.call("/v1/status")["dead_letters"]:
        raise RuntimeError("Some events were set aside")
    return cost


async def _post(port: int, requests: Iterator[bytes]) -> None:
    """On a bare connection: an HTTP library's own work for each request would take one of the cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for request in requests:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        [length] = _LENGTH.findall(head)
        answer = await reader.readexactly(int(length))
        if not head.startswith(b"HTTP/1.1 202") or b'"errors":[]' not in answer:
            raise RuntimeError(f"The answer was {head[:12]!r}: {answer[-300:]!r}")
    writer.close()
    await writer.wait_closed()
