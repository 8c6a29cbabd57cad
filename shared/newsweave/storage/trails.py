"""What a reader clicked and was shown, as one row stores it: lines of tab-separated text, newest first.

A line is an event's time, its time of arrival, and then either an article and how often it was clicked,
or the articles of a list. No id holds a tab or a line break. Text can be added to without being parsed.
"""

from bisect import insort_left
from dataclasses import dataclass
from typing import NamedTuple

MAX_VISITS = 1_000
MAX_LISTS = 50
MAX_LIST_CHARACTERS = 2**16


class Visit(NamedTuple):
    """`time` is the latest click's."""

    time: float
    received_at: float
    article_id: str
    clicks: int


@dataclass(slots=True)
class Trail:
    visits: str = ""
    lists: str = ""

    def click_times(self) -> dict[str, float]:
        fields = self.visits.replace("\n", "\t").split("\t") if self.visits else []
        return dict(zip(fields[2::4], map(float, fields[::4]), strict=True))

    def history(self) -> list[Visit]:
        return list(map(_visit, _lines(self.visits)))

    def shown(self) -> list[tuple[float, list[str]]]:
        return [(float((fields := line.split("\t"))[0]), fields[2:]) for line in _lines(self.lists)]

    def visit_count(self) -> int:
        return self.visits.count("\n") + bool(self.visits)

    def oldest_visit(self) -> Visit:
        return _visit(self.visits.rpartition("\n")[2])

    def click(self, article_ids: tuple[str, ...], time: float, now: float) -> list[str]:
        """Takes each id once. Returns those that are new to the history."""
        lines = suspects = _lines(self.visits)
        if len(article_ids) == 1:
            needle = f"\t{article_ids[0]}\t"
            suspects = [line for line in lines if needle in line] if needle in self.visits else []
        visits = dict.fromkeys(article_ids, (time, 1))
        repeated = set()
        # An id that is a number may also be found among the times.
        for line in suspects:
            if line.split("\t")[2] in visits:
                earlier = _visit(line)
                visits[earlier.article_id] = max(time, earlier.time), earlier.clicks + 1
                repeated.add(line)
        lines = [line for line in lines if line not in repeated] if repeated else lines
        added = [f"{at}\t{now:.0f}\t{each}\t{clicks}" for each, (at, clicks) in visits.items()]
        if len(added) == 1:
            insort_left(lines, added[0], key=_newest_first)
        else:
            lines = sorted(lines + added, key=_newest_first)
        self.visits = "\n".join(lines[:MAX_VISITS])
        return [each for each, (_, clicks) in visits.items() if clicks == 1]

    def show(self, article_ids: tuple[str, ...], time: float, now: float) -> None:
        lines = _lines(self.lists)
        insort_left(lines, "\t".join((f"{time}\t{now:.0f}", *article_ids)), key=_newest_first)
        self.lists = "\n".join(lines[:MAX_LISTS])
        if len(self.lists) > MAX_LIST_CHARACTERS:
            whole = self.lists[:MAX_LIST_CHARACTERS]
            self.lists = whole.rpartition("\n")[0] or whole.rpartition("\t")[0]

    def forget(self, before: float) -> float | None:
        """Drops what arrived before then. Returns the first arrival of what is left, if anything is."""
        visits, lists = (
            [line for line in _lines(text) if _arrival(line) >= before] for text in (self.visits, self.lists)
        )
        self.visits, self.lists = "\n".join(visits), "\n".join(lists)
        return min(map(_arrival, visits + lists), default=None)


def _lines(text: str) -> list[str]:
    return text.split("\n") if text else []


def _visit(line: str) -> Visit:
    time, received_at, article_id, clicks = line.split("\t")
    return Visit(float(time), float(received_at), article_id, int(clicks))


def _arrival(line: str) -> float:
    return float(line.split("\t", 2)[1])


def _newest_first(line: str) -> tuple[float, str]:
    """The ids settle a tie, so that the order of arrival does not matter."""
    time, _, ids = line.split("\t", 2)
    return -float(time), ids
