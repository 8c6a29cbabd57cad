"""What happened, in the form that a replay reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Act(NamedTuple):
    """A reader saw, or clicked, these articles."""

    time: float
    reader_id: str
    article_ids: Sequence[str]


@dataclass(frozen=True, eq=False)
class History:
    """Clicks from before the log, oldest first. They join the reader's past but no counter."""

    article_ids: Sequence[str]
    times: Sequence[float]


@dataclass(frozen=True, slots=True, eq=False)
class Listing:
    """One list to score. `clicked` is the answer, which a replay never reads."""

    id: str | int
    time: float
    reader_id: str
    article_ids: Sequence[str]
    clicked: Sequence[str]
    history: History | None = None

    @property
    def labels(self) -> list[bool]:
        return [each in self.clicked for each in self.article_ids]

    @property
    def is_telling(self) -> bool:
        """Whether it shows a preference: something was clicked, and something was not."""
        return len(set(self.labels)) == 2


@dataclass(frozen=True)
class Log:
    impressions: Sequence[Act] = field(default_factory=list)
    clicks: Sequence[Act] = field(default_factory=list)
    listings: Sequence[Listing] = field(default_factory=list)
