"""The ways in which publishers say that an article is for subscribers."""

import re
from functools import lru_cache
from typing import Any

from newsweave.ingest.formats.records import EMPTY_CELLS, TRUTHS, fold

PAID = {"paywalled", "paywall", "ispaywalled", "premium", "ispremium", "subscribersonly", "membersonly"}
FREE = "isaccessibleforfree"
# Ghost's visibility, Substack's audience, a news sitemap's access, and the content tier of Open Graph.
TIERS = {"visibility", "audience", "access", "accessrights", "contenttier"}
PAID_TIERS = re.compile(
    r"(?:only)?(?:paid|members?|subscribers?)(?:only)?|tiers|founding|subscription|registration"
    r"|locked|metered|premium|paywall(?:ed)?"
)
OPEN_TIERS = {"free", "public", "open", "everyone"}
# A namespace's prefix, as JSON-LD and feedparser write it.
PREFIX = re.compile(r"^(?:.*[:/]|(?:schema|sdo|dcterms|article|news)_)")


def is_paywalled(record: dict[str, Any], depth: int = 2) -> bool:
    """Any one sign is enough. A flag that cannot be read counts as set, so that no paid text leaks."""
    for key, value in record.items():
        name = _name(key[:100])
        if name in ("haspart", "mainentity") and depth:
            parts = value if isinstance(value, list) else [value]
            if any(isinstance(part, dict) and is_paywalled(part, depth - 1) for part in parts):
                return True
        elif (name in PAID or name in TIERS or name == FREE) and _says_paid(name, _word(value)):
            return True
    return False


@lru_cache(maxsize=1024)
def _name(key: str) -> str:
    return fold(PREFIX.sub("", key))


def _word(value: Any) -> str:
    value = value[0] if isinstance(value, list) and value else value
    value = value.get("@value", value.get("@id")) if isinstance(value, dict) else value
    word = str(value)[:100].strip().lower()
    return "" if word in EMPTY_CELLS or word == "[]" else re.split("[:/]", word)[-1]


def _says_paid(name: str, word: str) -> bool:
    if name in TIERS:
        return bool(PAID_TIERS.fullmatch(fold(word)))
    return bool(word) and word not in OPEN_TIERS and TRUTHS.get(word) is not (name == FREE)
