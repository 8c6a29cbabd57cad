"""The baseline: a Faust agent as its manual would have it, with default settings and RocksDB tables.

It runs in Faust's own environment. After EVENTS messages it writes FOLDER/cost.json, counted from the
first message until the changelogs are in Kafka. It validates nothing, and keeps no lists shown or log.
Usage: python faust_agent.py SERVER TOPIC PARTITIONS EVENTS FOLDER
"""

import json
import os
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import Any

import faust

server, topic, partitions, events, folder = sys.argv[1:]
app = faust.App(
    f"{topic}.baseline",
    broker=f"kafka://{server}",
    store="rocksdb://",
    datadir=folder,
    topic_partitions=int(partitions),
    stream_recovery_delay=0,
    web_enabled=False,
)
seen = app.Table("seen")
histories = app.Table("histories", default=dict)
counters = app.Table("counters", default=lambda: [0, 0, 0, 0])


def record(event: dict[str, Any]) -> None:
    reader = event["reader_id"]
    if (mark := f"{reader}:{event['id']}") in seen:
        return
    seen[mark] = 1
    when = datetime.fromisoformat(event["time"]).timestamp()
    if event["type"] == "click":
        history, article = histories[reader], event["article_id"]
        latest, clicks = history.get(article, (0, 0))
        history[article] = (max(latest, when), clicks + 1)
        histories[reader] = history
        count(article, when, (1, int(not clicks), 0, 0))
    else:
        for article in event["article_ids"]:
            count(article, when, (0, 0, 1, 1_000_000 // len(event["article_ids"])))


def count(article: str, when: float, amounts: tuple[int, ...]) -> None:
    key = f"{article}:{int(when // 60)}"
    counters[key] = [total + amount for total, amount in zip(counters[key], amounts, strict=True)]


@app.agent(app.topic(topic, value_serializer="json", key_type=str))
async def profiles(stream: Any) -> None:
    async for number, event in stream.enumerate(1):
        if number == 1:
            began, spent = time.perf_counter(), time.process_time()
        record(event)
        if number == int(events):
            await app.producer.flush()
            cost = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - spent}
            Path(folder, "cost.json").write_text(json.dumps(cost))
            os._exit(0)


faust.Worker(app, loglevel="critical", quiet=True).execute_from_commandline()
