"""What can become of a document and of each item in it."""

import re
from dataclasses import dataclass, field

from newsweave.schemas.article import Article
from newsweave.schemas.intake import Problem, Receipt

UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass
class Reading:
    articles: list[Article] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    guids: bool = False  # The ids are a feed's, which may change or repeat from one poll to the next.

    def completing(self, receipt: Receipt) -> Receipt:
        """The receipt for the articles, with the items that never became one, all by their places."""
        left_out = {each.index for each in (*self.skipped, *self.errors)}
        places = [place for place in range(len(self.articles) + len(left_out)) if place not in left_out]
        late = [each.model_copy(update={"index": places[each.index]}) for each in receipt.errors]
        errors = sorted([*self.errors, *late], key=lambda each: each.index)
        return receipt.model_copy(update={"skipped": self.skipped, "errors": errors})


class Unreadable(ValueError):
    """The whole document cannot be read. The message is meant for its sender."""


class TooManyItems(Unreadable):
    """The document holds more items than the caller takes at once."""


class Refused(ValueError):
    """One item is faulty; the rest of its document is still read."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


def check_decoded(text: str, name: str) -> None:
    if not text.isascii() and UNDECODED.search(text):
        raise Refused("is not valid UTF-8: save the file as UTF-8", name)


def check_count(count: int, max_items: int | None) -> None:
    if max_items is not None and count > max_items:
        raise TooManyItems(f"more than {max_items} items: send them in smaller batches")
