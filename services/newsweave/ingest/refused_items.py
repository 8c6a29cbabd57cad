"""Cuts a message down to its faulty items, so that its dead letter keeps no text of the good ones."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from lxml import etree

from newsweave.ingest.formats import Reading, Unreadable, read_articles
from newsweave.ingest.formats.exports import COLUMNS
from newsweave.ingest.formats.interactions import chosen_lines
from newsweave.ingest.formats.newsml import ITEMS
from newsweave.ingest.formats.records import is_json, json_records
from newsweave.ingest.formats.tables import csv_records
from newsweave.ingest.formats.trees import is_xml, local_name, parse_tree

_ELEMENTS = {"item", "entry", "url", *ITEMS}


def refused_articles(document: str, reading: Reading) -> str:
    """Empty if they cannot be parted from the others. `reading` is the document's."""
    if not reading.articles:
        return document
    refused = {problem.index for problem in reading.errors}
    count = len(reading.articles) + len(reading.skipped) + len(refused)
    is_tree = is_xml(document.lstrip("\ufeff"))
    part = _cut_xml(document, refused) if is_tree else _cut_text(document, refused, count)
    with suppress(Unreadable):  # As a broken line is, once it stands alone.
        again = read_articles(part.encode(errors="backslashreplace"))
        if again.articles or len(again.errors) != len(refused):
            return ""
    return part


def _cut_xml(document: str, kept: Collection[int]) -> str:
    root, _ = parse_tree(document)
    # Items lie in the root, or in its channel or item set.
    items = [each for each in root.xpath("*|*/*") if local_name(each) in _ELEMENTS and len(each)]
    for index, item in enumerate(items):
        if index not in kept:
            item.getparent().remove(item)
    for withdrawal in root.findall("{*}deleted-entry"):
        root.remove(withdrawal)
    return etree.tostring(root, encoding="unicode")


def _cut_text(text: str, kept: Collection[int], count: int) -> str:
    records = json_records(text, None) if is_json(text) else csv_records(text, COLUMNS, None) or []
    if len(records) == count and all(line for line, _ in records):
        return chosen_lines(text, records, kept)
    values = [value for _, value in records]
    return json.dumps(_cut_lists(values if len(values) == count else values[0], kept, count))


def _cut_lists(value: Any, kept: Collection[int], count: int) -> Any:
    """The items may be inside an envelope."""
    if isinstance(value, list) and len(value) == count:
        return [value[index] for index in sorted(kept)]
    if isinstance(value, dict):
        return {name: _cut_lists(inner, kept, count) for name, inner in value.items()}
    return value
