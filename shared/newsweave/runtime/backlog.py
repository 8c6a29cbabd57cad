from typing import NamedTuple


class Backlog(NamedTuple):
    """What waits for one consumer."""

    topic: str
    events: int
    oldest_seconds: float


def by_topic(backlogs: dict[str, Backlog]) -> dict[str, int]:
    """The events that wait for each topic's slowest consumer."""
    slowest_last = sorted(backlogs.values(), key=lambda backlog: backlog.events)
    return {backlog.topic: backlog.events for backlog in slowest_last}
