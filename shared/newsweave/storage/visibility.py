"""The one rule for what may be shown, quoted or cited, on every route, stream and webhook."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from newsweave.storage.editorial_rules import Blocks
from newsweave.storage.entries import Entry
from newsweave.storage.members import MEMBERS_PER_STORY, Member
from newsweave.storage.mutes import NO_MUTES, Mutes

Placed = TypeVar("Placed", Entry, Member)


class Visibility(NamedTuple):
    """At one moment, for everyone or, with `mutes`, for one reader.

    A withdrawn or embargoed article never gets this far, since it is not loaded.
    """

    now: float
    blocks: Blocks
    mutes: Mutes = NO_MUTES

    def shows(self, entry: Entry) -> bool:
        return self.admits(Member.of(entry)) and not self.mutes.hide_themes(entry)

    def admits(self, member: Member) -> bool:
        """All of `shows` that needs no text. Feeds ask it of every candidate, and the rest of a few."""
        return (
            member.span[0] <= self.now < member.span[1]
            and not member.is_stale
            and not self.blocks.cover(member)
            and not self.mutes.hide_source(member.source)
        )


def latest_members(story: Iterable[Placed]) -> list[Placed]:
    """What is kept of a long story, newest first. Copies, however many, push out no report.

    Give it only what may be shown, newest first.
    """
    read: list[Placed] = []
    leading: dict[str, Placed] = {}
    for each in story:
        if len(leading) == MEMBERS_PER_STORY and (each.report or each.id) not in leading:
            break
        read.append(each)
        _offer(leading, each)
    if len(read) <= MEMBERS_PER_STORY:
        return read
    kept = set(leading.values())
    kept.update([each for each in read if each not in kept][: MEMBERS_PER_STORY - len(kept)])
    return [each for each in read if each in kept]


def leading_copies(story: Iterable[Placed]) -> dict[str, Placed]:
    """The article that stands for each report: its original, or else the first copy published."""
    leading: dict[str, Placed] = {}
    for each in story:
        _offer(leading, each)
    return leading


def _offer(leading: dict[str, Placed], older: Placed) -> None:
    report = older.report or older.id
    if report not in leading or older.is_copy <= leading[report].is_copy:
        leading[report] = older
