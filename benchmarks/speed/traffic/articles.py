"""Real articles of three lengths, without their answers."""

import csv
import json
from pathlib import Path

from benchmarks.speed.traffic.events import Item


def items_of_a_sentence(news: Path) -> list[Item]:
    return _unlabelled(news / "stories/current-events.jsonl")


def titles_with_leads(news: Path) -> list[Item]:
    return _unlabelled(news / "stories/neus.jsonl")


def whole_articles(news: Path) -> list[Item]:
    clusters = map(json.loads, (news / "multi-news.jsonl").open(encoding="utf-8"))
    found = [{"body": text} for cluster in clusters for text in cluster["articles"] if text.strip()]
    with (news / "wikinews.csv").open(encoding="utf-8", newline="") as file:
        found += [{"title": row["title"], "body": row["text"]} for row in csv.DictReader(file)]
    return [item | {"id": f"whole-{number}"} for number, item in enumerate(found)]


def _unlabelled(file: Path) -> list[Item]:
    items = map(json.loads, file.open(encoding="utf-8"))
    return [{name: value for name, value in item.items() if name != "story"} for item in items]
