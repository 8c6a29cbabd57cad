"""An embargo that is written at the head of the text, as press releases have it."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from newsweave.ingest.formats.boilerplate import ANY_LABEL, EMBARGO, EMBARGO_LEAD_IN
from newsweave.ingest.formats.dates import read_date
from newsweave.ingest.formats.structure import joined, part, stripped

NOTICE = re.compile(
    rf"(?im)^[^\w\n\"'“‘]{{0,9}}(?P<label>{ANY_LABEL})?{EMBARGO_LEAD_IN}(?P<word>{EMBARGO})"
    r"(?: for (?:release|publication))?(?: until| till)? ?:? *(?P<rest>[^\n]{0,120})"
)
# Where the date may end, if the story goes on in the same line.
BREAK = re.compile(r"[.)\]*]+(?: +|$)| +[-–—|] +|$")
HEAD_CHARACTERS = 300


class Notice(NamedTuple):
    """`until` is None if the time cannot be read. `text` is what is left without the notice."""

    until: datetime | None
    text: str


def embargo_notice(text: str, day_first: bool | None) -> Notice | None:
    """Without a readable time, only capitals or a label tell a notice from "Embargoed oil was seized"."""
    if not (found := NOTICE.search(text[: 2 * HEAD_CHARACTERS])) or found.start() > HEAD_CHARACTERS:
        return None
    before, rest = part(text, 0, found.start()), found["rest"]
    for end in reversed(list(BREAK.finditer(rest))):
        with suppress(ValueError):
            until = read_date(rest[: end.start()].strip(), day_first=day_first, exact=True)
            after = stripped(part(text, found.start("rest") + end.end()))
            return Notice(until, stripped(joined([before, after], "")))
    is_plain = (found["label"] or found["word"].isupper()) and re.search(
        r"(?i)\b(?:until|till|for release)\b", found[0]
    )
    return Notice(None, text) if is_plain else None
