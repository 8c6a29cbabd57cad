"""Refuse the markup on which the parsing libraries take quadratic time."""

import re

from newsweave.ingest.formats.outcomes import Unreadable

MAX_ATTRIBUTES = 2_000
MAX_CATEGORIES = 1_000
MAX_BASE = 2_000

_VALUE = r"""=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
TAG = re.compile(rf"<[^\W\d](?:[^>=]++|{_VALUE})*+")
CDATA = re.compile(r"(?s)<!\[CDATA\[.*?\]\]>|<!\[CDATA\[.*")
ITEM_START = re.compile(r"<(?:\w++:)?(?:item|entry)[\s>]")
CATEGORY = re.compile(
    r"(?i)<(?:(?!wp:)\w++:)?(?:category\b|subject\b|(?:keywords|tags)\b[^<]*+(?:<!\[CDATA\[[^<]*+)?)"
)
LONG_BASE = re.compile(rf"""(?i)[\s:]base\s*+=\s*+(?:"[^"<]{{{MAX_BASE}}}|'[^'<]{{{MAX_BASE}}})""")


def has_too_many_attributes(markup: str) -> bool:
    long_tags = (tag for tag in TAG.findall(markup) if len(tag) > MAX_ATTRIBUTES)
    return any(len(re.split(r"[\s/]+", re.sub(_VALUE, " ", tag))) > MAX_ATTRIBUTES for tag in long_tags)


def check_xml(text: str) -> None:
    """Raises `Unreadable`."""
    if has_too_many_attributes(CDATA.sub("", text)):
        raise Unreadable(f"an element has more than {MAX_ATTRIBUTES} attributes")


def check_feed(text: str) -> None:
    """Raises `Unreadable`."""
    if LONG_BASE.search(text):
        raise Unreadable(f"an xml:base is longer than {MAX_BASE} characters")
    for item in ITEM_START.split(text):
        if sum(1 + found.count(",") for found in CATEGORY.findall(item)) > MAX_CATEGORIES:
            raise Unreadable(f"an item has more than {MAX_CATEGORIES} categories")
