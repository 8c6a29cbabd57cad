"""Divides a worker's time between the kinds of job, so that no amount of one starves another."""

from collections.abc import Iterable

from newsweave.runtime.jobs import Kind

SHARES = {Kind.NARRATIVE: 5, Kind.HEADLINE: 2, Kind.THEMES: 2, Kind.PROFILE: 1}


class Shares:
    """Start-time fair queuing (Goyal et al. 1996). A kind with nothing due leaves its share to the others."""

    def __init__(self) -> None:
        self._used = dict.fromkeys(Kind, 0.0)

    def in_turn(self, kinds: Iterable[Kind]) -> list[Kind]:
        """First the one that is furthest behind its share."""
        return sorted(kinds, key=lambda kind: (self._used[kind], kind.value))

    def spend(self, kind: Kind, seconds: float) -> None:
        # A kind that had nothing to do saves nothing up, or it would later have the worker to itself.
        start = self._used[kind]
        self._used = {each: max(used, start) for each, used in self._used.items()}
        self._used[kind] += seconds / SHARES[kind]
