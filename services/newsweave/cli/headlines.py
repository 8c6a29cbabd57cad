"""The `headline` command."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from newsweave.cli.lines import article_from, good, print_lines, read_lines
from newsweave.cli.shelf import load_versions
from newsweave.cli.stories import Interests, Models
from newsweave.config.settings import Settings
from newsweave.fusion.headlines.choosing import Headliner, may_retitle
from newsweave.fusion.plan import Plan, is_plain_report, plan
from newsweave.fusion.titles import MIN_BARE_CLAIM, narrative_headline
from newsweave.models.headlines.proposer import HEADLINES, Assignment, load_proposer
from newsweave.schemas.article import Article
from newsweave.storage.entries import Entry

BATCH_SIZE = 8
_NO_VECTOR = np.empty(0, np.float32)


class Order(BaseModel):
    article: Article
    interests: Interests

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Order":
        return cls(interests=record.pop("interests", []), article=article_from(record))


def write(file: Path, settings: Settings) -> bool:
    """Whether every line was good."""
    items = read_lines(file, Order.of)
    return print_lines(items, _answers(good(items), settings))


def _answers(orders: Sequence[Order], settings: Settings) -> Iterator[dict[str, Any]]:
    models = Models(settings)

    @cache
    def headliner() -> Headliner:
        [trained] = load_versions(settings, HEADLINES)
        proposer = load_proposer(trained, settings.headline_model, models.encode)
        return Headliner(proposer, models.encode, models.checker)

    for start in range(0, len(orders), BATCH_SIZE):
        batch = orders[start : start + BATCH_SIZE]
        plans = [
            plan([models.analysed(Entry(each.article, 1, [], _NO_VECTOR, _NO_VECTOR))]) for each in batch
        ]
        asked = {
            place: Assignment(each.article.for_readers().text, tuple(filter(None, each.interests)))
            for place, each in enumerate(batch)
            if may_retitle(each.article, settings) and is_plain_report(plans[place])
        }
        lines = dict(zip(asked, headliner().write(list(asked.values())), strict=True)) if asked else {}
        for place, planned in enumerate(plans):
            line = lines.get(place)
            yield {"headline": line or _own_headline(planned), "generated": line is not None}


def _own_headline(planned: Plan) -> str:
    """The publisher's title, unless it would mislead without a label."""
    title = planned.focal.title
    if title and planned.focal.genre == "report" and title.bare_claim < MIN_BARE_CLAIM:
        return title.text
    return narrative_headline(planned)[0]
