"""Made-up readers of the sample, with a habit that the built-in ranker cannot know."""

import random
from datetime import UTC, datetime

from tests.support.system import SAMPLE_ARTICLES

TITLES = {each["id"]: each["title"] for each in SAMPLE_ARTICLES}


def longest_title(ids):
    return max(ids, key=lambda each: (len(TITLES[each]), each))


def shortest_title(ids):
    return min(ids, key=lambda each: (len(TITLES[each]), each))


def traffic(start, lists, choose=longest_title, readers=60):
    """An impression of five articles every ten seconds, and its click."""
    draw, events = random.Random(start), []
    for number in range(lists):
        time, shown = start + 10 * number, draw.sample(sorted(TITLES), 5)
        reader = {"reader_id": f"reader-{draw.randrange(readers)}"}
        events.append(reader | {"type": "impression", "article_ids": shown, "time": _iso(time)})
        events.append(reader | {"type": "click", "article_id": choose(shown), "time": _iso(time + 5)})
    return events


def _iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()
