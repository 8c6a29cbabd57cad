"""Draws cards from readers' feeds, and writes each beside its sources for a blind reading.

    python -m benchmarks.reading ../shared/data OUT.jsonl [--seed N] [--cards N] [--written]

A third each come from leads, from full articles and from dated briefs, all held out from development.
"""

import argparse
import csv
import json
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from newsweave.cli.embedded import EmbeddedSystem, open_context
from newsweave.cli.stories import Models
from newsweave.config.settings import load_settings
from newsweave.fusion.current import references_now
from newsweave.narratives import analysis

HELD_OUT_BRIEFS = 2_000
SETTLE_SECONDS = 600


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def leads(data: Path) -> list[dict]:
    stories = lines(data / "neus/val.jsonl")
    return [{"title": each["title"], "text": each["lead"]} for story in stories for each in story["articles"]]


def full_articles(data: Path) -> list[dict]:
    clusters = lines(data / "multi-news.jsonl")
    with (data / "wikinews.csv").open(encoding="utf-8", newline="") as file:
        wiki = [
            {"title": row["title"], "text": row["text"], "source": "Wikinews", "published_at": row["date"]}
            for row in csv.DictReader(file)
        ]
    scraped = [text for cluster in clusters[len(clusters) // 2 :] for text in cluster["articles"]]
    return [{"text": text} for text in scraped if text.strip()] + wiki


def briefs(data: Path) -> list[dict]:
    rows = lines(data / "stories/current-events.jsonl")[-HELD_OUT_BRIEFS:]
    return [{name: value for name, value in row.items() if name not in ("story", "id")} for row in rows]


def cards(articles: list[dict], models: Models, seed: int, count: int, written: bool) -> Iterator[dict]:
    """The clock stands still, so that articles without a date are all of one moment."""
    now = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
    with TemporaryDirectory() as folder:
        settings = models.settings.model_copy(update={"data_dir": Path(folder), "llm_enabled": False})
        with open_context(settings, clock=lambda: now) as context:
            system = EmbeddedSystem(replace(context, load_analyser=lambda _settings: models.analyser))
            system.runner.start()
            try:
                with TestClient(system.app, "http://127.0.0.1") as http:
                    numbered = [each | {"id": str(at)} for at, each in enumerate(articles)]
                    http.post("/v1/articles?bulk=true", json=numbered).raise_for_status()
                    system.runner.settle(SETTLE_SECONDS)
                    stories = sorted(
                        {
                            each.story_id
                            for each in context.catalog.entries(map(str, range(len(articles)))).values()
                        }
                    )
                    random.Random(seed).shuffle(stories)
                    drawn = (_card(system, http, each, models, written) for each in stories)
                    yield from (card for _, card in zip(range(count), filter(None, drawn), strict=False))
            finally:
                system.runner.stop()


def _card(
    system: EmbeddedSystem, http: TestClient, story_id: str, models: Models, written: bool
) -> dict | None:
    """None if the story is no news, and so has no card."""
    catalog = system.context.catalog
    members = [each.id for each in catalog.stories([story_id]).get(story_id, [])]
    with system.context.database.transaction() as tx:
        analysis.hurry(tx, dict.fromkeys(members, 1))
    while not all(each.analysis for each in catalog.entries(members).values()):
        system.tasks[analysis.TASK].step()
    if not (keys := http.get(f"/v1/stories/{story_id}").json().get("narrative_ids")):
        return None
    references = references_now(catalog, keys[:1])[keys[0]]
    card = {
        "extracts": http.get(f"/v1/narratives/{keys[0]}").json(),
        "sources": [each.article.model_dump(mode="json", exclude_defaults=True) for each in references],
    }
    return card | ({"written": models.fuser().fuse(references).model_dump(mode="json")} if written else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cards", type=int, default=60)
    parser.add_argument("--written", action="store_true", help="Also have the LLM write each.")
    options, models = parser.parse_args(), Models(load_settings(None))
    with options.out.open("w", encoding="utf-8") as out:
        for read in (leads, full_articles, briefs):
            for card in cards(read(options.data), models, options.seed, options.cards // 3, options.written):
                print(json.dumps({"set": read.__name__} | card), file=out, flush=True)
            print(read.__name__, file=sys.stderr)


if __name__ == "__main__":
    main()
