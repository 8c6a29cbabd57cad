"""Real news of mixed kinds, as one site's archive of any size."""

import json
import random
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Item = dict[str, Any]
# About 1,200 articles a day, so that 100,000 fit the default retention.
SECONDS_APART = 70


class Archive:
    """Article 0 is the newest. Past the real news, about 70,000 items, the same come again."""

    def __init__(self, news: Path) -> None:
        def lines(name: str) -> list[Item]:
            return list(map(json.loads, (news / name).read_text().splitlines()))

        titles = [line.split("\t") for line in (news / "mind/train/news.tsv").read_text().splitlines()]
        groups = [[{"title": row[3], "category": row[1]}] for row in titles]
        groups += [[row] for row in lines("headlines/mind-train.jsonl")]
        groups += [
            [{name: row[name] for name in ("text", "category", "source") if row.get(name)}]
            for row in lines("stories/current-events.jsonl")
        ]
        groups += [
            [{"title": each["title"], "abstract": each["lead"]} for each in row["articles"]]
            for row in lines("neus/train.jsonl")
        ]
        random.Random(0).shuffle(groups)
        self._items = [item for group in groups for item in group]
        self._now = datetime.now(UTC).timestamp()

    def article(self, number: int) -> Item:
        published = datetime.fromtimestamp(self._now - SECONDS_APART * max(number, 0), UTC)
        dated = {"published_at": published.isoformat()} if number >= 0 else {}
        return self._items[number % len(self._items)] | {"id": article_id(number)} | dated


def article_id(number: int) -> str:
    return f"article-{number}"
