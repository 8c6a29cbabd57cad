"""Says when, and by whom, a sentence was reported, wherever a reader could otherwise be misled."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime

from newsweave.config.durations import DAY
from newsweave.fusion.conflicts import Statement, differ
from newsweave.schemas.narrative import Narrative
from newsweave.text.times import relative_times

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905 - whatever the locale
_BRACKETS = re.compile(r"[][]")


def datelines(statements: Sequence[Statement], updates: Collection[Statement] = ()) -> list[str]:
    """A prefix for each statement, such as "[Reuters, 3 Sep 2025] ", or none.

    Reports of different days are all dated, and so are `updates`, which overtake another's figure.
    """
    days = {_day(entry.article.published_at) for entry, _ in statements}
    rivals = [[other for other in statements if differ(each, other)] for each in statements]
    disputing = list(dict.fromkeys(entry for (entry, _), its in zip(statements, rivals, strict=True) if its))
    lines, previous = [], None
    for (entry, text), its_rivals in zip(statements, rivals, strict=True):
        moment = entry.article.published_at
        day = _day(moment)
        parts = []
        if any(_day(other.article.published_at) == day for other, _ in its_rivals):
            parts.append(
                entry.article.source or ("Another report" if disputing.index(entry) else "One report")
            )
        if moment and (entry, text) in updates:
            parts.append(f"{day}, {moment:%H:%M} UTC" if len(days) == 1 else day)
        elif len(days) > 1 and day != previous:
            parts.append(day or "Undated")
        lines.append(f"[{_BRACKETS.sub('', ', '.join(parts))}] " if parts else "")
        previous = day
    return lines


def dated_from(narrative: Narrative) -> float:
    moment = narrative.citations[0].published_at
    return moment.timestamp() + DAY if moment else float("inf")


def dated(narrative: Narrative, now: float) -> Narrative:
    """Once the sources are old, "on Sunday" gets their date. The revision stays, as no fact changes."""
    first, *rest = narrative.sentences
    moment = narrative.citations[0].published_at
    if now < dated_from(narrative) or _day(moment) in first.text:
        return narrative
    if not any(relative_times(sentence.text) for sentence in narrative.sentences):
        return narrative
    text = (
        f"[{_day(moment)}, {first.text[1:]}"
        if first.text.startswith("[")
        else f"[{_day(moment)}] {first.text}"
    )
    return narrative.model_copy(update={"sentences": [first.model_copy(update={"text": text}), *rest]})


def _day(moment: datetime | None) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}" if moment else ""
