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
class Blocks:
    """Sources are casefolded, and stories go by today's ids."""

    articles: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    stories: frozenset[str] = frozenset()

    @classmethod
    def of(cls, rules: Sequence[Any]) -> "Blocks":
        """Each rule begins with its action, target and value."""
        blocks = [rule[1:3] for rule in rules if rule[0] == "block"]
        targets = ("article", "source", "story")
        return cls(*(frozenset(value for target, value in blocks if target == name) for name in targets))

    def cover(self, member: Member) -> bool:
        return member.id in self.articles or member.source in self.sources or member.story_id in self.stories

    def after_merges(self, tx: Transaction) -> "Blocks":
        """A block follows its story into a merge."""
        stories = frozenset(resolve_stories(tx, self.stories).values())
        return self if stories == self.stories else replace(self, stories=stories)


@dataclass(frozen=True)
class Rules:
    """`pins` are article ids, the latest pinned first."""

    pins: Sequence[str] = ()
    blocks: Blocks = Blocks()
    change: int | None = None
    valid_until: float = inf
    resolved_at: int | None = None

    def refreshed(self, tx: Transaction, marks: Marks) -> "Rules":
        rules, change, placed = self, marks.get(editorial_rules.name), marks.get(placements.name)
        if change != self.change or tx.now >= self.valid_until:
            found = rules_in_force(tx)
            pins = [rule.value for rule in found if rule.action == "pin"]
            until = min((rule.expires_at or inf for rule in found), default=inf)
            rules = Rules(pins, Blocks.of(found), change, until)
        if rules.blocks.stories and placed != rules.resolved_at:
            rules = replace(rules, blocks=rules.blocks.after_merges(tx), resolved_at=placed)
        return rules


def rules_in_force(tx: Transaction) -> list[Any]:
    """Newest first."""
    return [row for row in tx.rows(_NEWEST_FIRST) if row.expires_at is None or row.expires_at > tx.now]
