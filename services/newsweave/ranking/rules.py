"""Editors' pins and blocks. Every request looks for a change, so one holds at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from sqlalchemy import select

from newsweave.storage.changes import Marks
from newsweave.storage.members import Member
from newsweave.storage.stories import resolve_stories
from newsweave.storage.tables.ranking import editorial_rules
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

_NEWEST_FIRST = select(editorial_rules).order_by(editorial_rules.c.created_at.desc(), editorial_rules.c.value)


@dataclass(frozen=True)
class Rules:
    """`pins` are article ids, the latest pinned first. `stories` are the blocked ones, by today's ids."""

    pins: Sequence[str] = ()
    blocks: frozenset[tuple[str, str]] = frozenset()
    stories: frozenset[str] = frozenset()
    change: int | None = None
    valid_until: float = inf
    resolved_at: int | None = None

    def blocks_out(self, member: Member) -> bool:
        named = ("article", member.id), ("source", member.source)
        return member.story_id in self.stories or not self.blocks.isdisjoint(named)

    def refreshed(self, tx: Transaction, marks: Marks) -> "Rules":
        rules, change, placed = self, marks.get(editorial_rules.name), marks.get(placements.name)
        if change != self.change or tx.now >= self.valid_until:
            found = rules_in_force(tx)
            pins = [rule.value for rule in found if rule.action == "pin"]
            blocks = frozenset((rule.target, rule.value) for rule in found if rule.action == "block")
            stories = frozenset(value for target, value in blocks if target == "story")
            rules = Rules(
                pins, blocks, stories, change, min((rule.expires_at or inf for rule in found), default=inf)
            )
        if rules.stories and placed != rules.resolved_at:
            # A block follows its story into a merge.
            rules = replace(
                rules, stories=frozenset(resolve_stories(tx, rules.stories).values()), resolved_at=placed
            )
        return rules


def rules_in_force(tx: Transaction) -> list[Any]:
    """Newest first."""
    return [row for row in tx.rows(_NEWEST_FIRST) if row.expires_at is None or row.expires_at > tx.now]
