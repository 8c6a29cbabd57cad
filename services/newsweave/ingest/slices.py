"""Stores a large batch in slices, between which others' writes get their turn."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from newsweave.config.errors import Unavailable
from newsweave.ingest.intake import (
    Delivery,
    accept_articles,
    accept_interactions,
    apply_articles,
    identify_articles,
)
from newsweave.runtime.service import Context
from newsweave.schemas.intake import Receipt
from newsweave.schemas.interaction import Interaction
from newsweave.storage.transaction import Transaction

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each takes some milliseconds to write. An article or an id counts for more than its characters.
SLICE_CHARACTERS = 400_000
ARTICLE_CHARACTERS = 5_000
INTERACTION_CHARACTERS = 300
ID_CHARACTERS = 100
# While feeds are being served, slices are this many times thinner, with pauses this many times as long.
BUSY_FACTOR = 4
LONGEST_PAUSE_SECONDS = 0.1


def store_articles(context: Context, delivery: Delivery) -> Receipt:
    """Returns once they are durable. All that the delivery holds of one article is in one slice."""
    weights = [
        ARTICLE_CHARACTERS + len(each.abstract) + len(each.body) + sum(map(len, each.related_ids))
        for each in delivery.arrivals
    ]
    if sum(weights) <= SLICE_CHARACTERS:
        with context.database.acceptance() as tx:
            return accept_articles(tx, context.settings, **vars(delivery))
    with context.database.transaction() as tx:
        found = identify_articles(tx, context.settings, delivery)
    slices = _sliced(context, found.forms, lambda own: sum(weights[each.match.place] for each in own))
    total = Receipt(ids=found.ids)
    for receipt in _write(context, slices, lambda tx, part: apply_articles(tx, delivery, part)):
        total.add(receipt)
    return total


def store_interactions(context: Context, interactions: Sequence[Interaction], publisher: str | None) -> None:
    """Returns once they are durable."""

    def weight(interaction: Interaction) -> int:
        ids = interaction.article_ids
        return INTERACTION_CHARACTERS + ID_CHARACTERS * len(ids) + sum(map(len, ids))

    slices = _sliced(context, interactions, weight)
    # Others' clicks would queue behind all of these, and their feeds wait for their clicks.
    _write(
        context,
        slices,
        partial(accept_interactions, publisher=publisher),
        lambda part: context.await_clicks(part[-1].reader_id),
    )


def _sliced(context: Context, items: Iterable[Item], weigh: Callable[[Item], int]) -> list[list[Item]]:
    slices: list[list[Item]] = [[]]
    size, most = 0, SLICE_CHARACTERS / (BUSY_FACTOR if context.lull.is_recent() else 1)
    for item in items:
        if size >= most:
            slices.append([])
            size = 0
        slices[-1].append(item)
        size += weigh(item)
    return slices


def _write(
    context: Context,
    slices: Sequence[list[Item]],
    write: Callable[[Transaction, list[Item]], Result],
    await_handling: Callable[[list[Item]], object] = lambda _: None,
) -> list[Result]:
    database, results = context.database, list[Result]()
    try:
        for part in slices[:-1]:
            start = time.monotonic()
            with database.transaction(synced=False) as tx:
                result = write(tx, part)
            results.append(result)
            if context.lull.is_recent():
                await_handling(part)
                time.sleep(min(BUSY_FACTOR * (time.monotonic() - start), LONGEST_PAUSE_SECONDS))
                context.lull.wait()
        # Waiting for the last makes the earlier ones durable too.
        with database.acceptance() as tx:
            result = write(tx, slices[-1])
    except Unavailable as error:
        if stored := sum(map(len, slices[: len(results)])):
            raise Unavailable(f"The database failed after the first {stored} were stored: {error}") from error
        raise
    return [*results, result]
