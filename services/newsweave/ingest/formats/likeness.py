"""Whether two items with one GUID, or one link, are the same article."""

import re
from typing import TypeVar
from urllib.parse import urlsplit

from stop_words import get_stop_words

from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.links import is_home_page
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_ID, digest

Item = TypeVar("Item", Draft, Article)
MARK_BYTES = 8
STOP_WORDS = frozenset(get_stop_words("en"))
# Shares of words in common. A feed that dates its edits needs less to be believed.
EDITED = 0.4
EDITED_AND_STAMPED = 0.2


def own_page(item: Item) -> str | None:
    return item.url if item.url and not is_home_page(item.url) else None


def is_revision(earlier: Item, later: Item) -> bool:
    """Feeds reuse GUIDs, and a page such as /today holds a new article each day, so neither is proof."""
    if earlier.url and later.url and urlsplit(earlier.url).hostname != urlsplit(later.url).hostname:
        return _shared_words(earlier, later) >= EDITED
    same_date = bool(later.published_at) and later.published_at == earlier.published_at
    stamped = bool(later.updated_at) and later.updated_at != earlier.updated_at
    same_page = own_page(later) is not None and later.url == earlier.url
    if same_date and (stamped or same_page):
        return True
    return _shared_words(earlier, later) >= (EDITED_AND_STAMPED if stamped or same_page else EDITED)


def told_apart(item: Item, *, by_link: bool) -> str:
    """The id of an article whose GUID another has too."""
    mark = digest(
        ascii(item.url if by_link else (item.url, item.title or item.abstract + item.body)), size=MARK_BYTES
    )
    return f"{item.id[: MAX_ID - len(mark) - 1]}#{mark}"


def guid_of(article_id: str) -> str:
    return re.sub(rf"#[0-9a-f]{{{2 * MARK_BYTES}}}$", "", article_id)


def _shared_words(first: Item, second: Item) -> float:
    one, other = (
        set(re.findall(r"\w+", f"{each.title} {each.abstract} {each.body}".lower()))
        for each in (first, second)
    )
    either = (one | other) - STOP_WORDS or one | other
    return len(one & other & either) / len(either) if either else 1
