"""Interactions to durable profiles and counters, beside a Faust agent with RocksDB tables."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.comparison import Comparison
from benchmarks.speed.embedded import running
from benchmarks.speed.traffic.events import interactions
from benchmarks.speed.traffic.posted import posted_cost
from benchmarks.speed.traffic.streamed import Pipeline, faust_cost
from scripts.stack import backing_servers

READERS = 20_000
CLICK_SHARES = {"clicks": 1.0, "40% clicks, 60% lists of five": 0.4}
EVENTS = 60_000
# The baseline is slower, and fewer events leave its tables smaller, which is in its favour.
BASELINE_EVENTS = 12_000
# Events in a request, and clients at once.
LOADS = ((1, 1), (1, 32), (100, 1), (5_000, 1))
REQUESTS_A_CLIENT = 1_000
WARM_UP = 1_000


def measure(news: Path) -> Iterator[Comparison]:
    baselines = {}
    with backing_servers() as (folder, postgres, kafka), ExitStack() as stack:
        for mix, share in CLICK_SHARES.items():
            baselines[mix] = faust_cost(folder, kafka, interactions(BASELINE_EVENTS, READERS, share, 0))
        pipeline = Pipeline(folder, postgres, kafka, stack)
        pipeline.cpu_seconds(interactions(WARM_UP, READERS, 0.5, 0))
        for seed, (mix, share) in enumerate(CLICK_SHARES.items(), 1):
            spent = pipeline.cpu_seconds(interactions(EVENTS, READERS, share, seed))
            each = ", ".join(f"{name} {seconds / EVENTS * 1e6:.0f}" for name, seconds in spent.items())
            print(f"CPU microseconds an event, {mix}: {each}", file=sys.stderr)
            ours, theirs = EVENTS / sum(spent.values()), BASELINE_EVENTS / baselines[mix].cpu_seconds
            yield Comparison("Interactions on Kafka", mix, ours, theirs, "a CPU-second", at_least=3)
        stack.close()
        kafka.stop()

        with running(folder) as server:
            posted_cost(server, "/v1/events", interactions(WARM_UP, READERS, 0.5, 0), WARM_UP)
            for seed, (mix, share) in enumerate(CLICK_SHARES.items(), 1):
                for load, (batch, clients) in enumerate(LOADS):
                    count = min(EVENTS, REQUESTS_A_CLIENT * batch * clients)
                    events = interactions(count, READERS, share, 10 * seed + load)
                    ours = count / posted_cost(server, "/v1/events", events, batch, clients).seconds
                    theirs = BASELINE_EVENTS / baselines[mix].seconds
                    given = f"{mix}; {batch:,} a request" + (f", {clients} clients" if clients > 1 else "")
                    yield Comparison("Interactions over HTTP", given, ours, theirs, "a second", at_least=3)
