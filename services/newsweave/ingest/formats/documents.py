"""Recognise a document's format from its content, and hand each item to that format's reader."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from newsweave.ingest.formats.dates import day_comes_first
from newsweave.ingest.formats.decoding import decode, unpacked
from newsweave.ingest.formats.drafts import DATES, Draft, Placed, finish
from newsweave.ingest.formats.exports import COLUMNS, export_draft, row_draft
from newsweave.ingest.formats.identity import identify
from newsweave.ingest.formats.jsonfeed import is_json_feed, json_feed_draft
from newsweave.ingest.formats.limits import check_feed
from newsweave.ingest.formats.newsml import ITEMS, newsml_draft, newsml_items
from newsweave.ingest.formats.ninjs import is_ninjs, ninjs_draft
from newsweave.ingest.formats.outcomes import Reading, Refused, Unreadable, check_count
from newsweave.ingest.formats.records import (
    Record,
    fold_keys,
    is_json,
    json_records,
)
from newsweave.ingest.formats.repairs import repaired
from newsweave.ingest.formats.sitemaps import sitemap_draft
from newsweave.ingest.formats.syndication import ends_inside_item, entry_draft, parse_feed, tombstones
from newsweave.ingest.formats.tables import csv_records
from newsweave.ingest.formats.trees import Element, find_all, is_xml, local_name, parse_tree
from newsweave.schemas.fields import MAX_TITLE

# A document's items, and whether their ids are a feed's GUIDs.
Items = tuple[list[Placed], bool]

FEED_ROOTS = {"rss", "RDF", "feed", "entry", "deleted-entry"}
ENVELOPES = ("articles", "items", "item", "data", "results", "entries", "posts", "news", "response", "db")
OTHER_ROOTS = {
    "html": "a web page, not a feed: use the address of the site's RSS or Atom feed",
    "opml": "an OPML list of feeds, not articles: import it as subscriptions",
    "sitemapindex": "an index of sitemaps: use the news sitemap that it lists",
    "NewsML": "NewsML 1, which is not supported: ask for NewsML-G2 or ninjs",
}


def read_articles(
    data: bytes, *, max_items: int | None = None, charset: str | None = None, error_pages: bool = False
) -> Reading:
    """Every article in a document, and why each other item was left out.

    `charset` is what an HTTP Content-Type declared. With `error_pages`, those count as articles too.
    Raises `Unreadable`, or its subclass `TooManyItems`.
    """
    text = decode(unpacked(data), charset)
    items, guids = _xml_items(text, max_items) if is_xml(text) else _text_items(text, max_items)
    drafts = [item for _, item in items if isinstance(item, Draft)]
    if guids:
        identify(drafts)
    dates = (getattr(draft, name) for draft in drafts for name in DATES)
    return replace(finish(items, day_first=day_comes_first(dates), error_pages=error_pages), guids=guids)


def _xml_items(text: str, max_items: int | None) -> Items:
    root, fault = parse_tree(text)
    name = local_name(root)
    if name in FEED_ROOTS:
        return _feed_items(text, root, max_items), True
    if name not in ("urlset", "newsMessage", *ITEMS):
        raise Unreadable(
            OTHER_ROOTS.get(name, f"<{name[:40]}> does not begin a feed, a sitemap or a NewsML-G2 item")
        )
    if fault:  # Recovery could lose an embargo or half a sentence.
        raise Unreadable(fault)
    elements = find_all(root, "url") if name == "urlset" else newsml_items(root)
    check_count(len(elements), max_items)
    placed = [(element.sourceline, element) for element in elements]
    return (
        (_drafts(placed, sitemap_draft), True) if name == "urlset" else (_drafts(placed, newsml_draft), False)
    )


def _feed_items(text: str, root: Element, max_items: int | None) -> list[Placed]:
    check_count(sum(1 for _ in root.iter("{*}item", "{*}entry", "{*}deleted-entry")), max_items)
    check_feed(text)
    data = repaired(text)
    if b"deleted-entry" in data:  # The first tree may have lost some to a fault that is now mended.
        root, _ = parse_tree(data.decode())
    feed, entries = parse_feed(data)
    check_count(len(entries), max_items)
    items = _drafts(((None, entry) for entry in entries), partial(entry_draft, feed=_shortened(feed)))
    if ends_inside_item(data):
        items[-1:] = [(None, Refused("the feed is cut off inside this item"))]
    return [*items, *tombstones(root)]


def _shortened(feed: dict[str, Any]) -> dict[str, str]:
    """A feed's own fields are read again for each of its items."""
    return {name: value[:MAX_TITLE] for name, value in feed.items() if isinstance(value, str)}


def _text_items(text: str, max_items: int | None) -> Items:
    if not text.strip():
        raise Unreadable("the document is empty")
    if not is_json(text):
        rows = csv_records(text, COLUMNS, max_items)
        if rows is None:
            raise Unreadable("not a feed, JSON, JSON Lines, or CSV with a header such as id,title,text")
        return _drafts(rows, row_draft), False
    records = json_records(text, max_items)
    document = records[0][1] if len(records) == 1 else None
    if not isinstance(document, dict):
        return _drafts(_objects(records), _record_draft), False
    if (listed := _listed(document)) is not None:
        check_count(len(listed), max_items)
        records = [(None, item) for item in listed]
    if is_json_feed(document):
        return _drafts(
            _objects(records if listed else []), partial(json_feed_draft, feed=_shortened(document))
        ), True
    return _drafts(_objects(records), _record_draft), False


def _listed(document: dict[str, Any], depth: int = 3) -> list[Any] | None:
    """The items inside an API's envelope, or None if the object is itself the item."""
    fields = _fields(document)
    if "body" in fields or is_ninjs(document):
        return None
    folded = fold_keys(document)
    for name in ENVELOPES:
        inner = folded.get(name)
        if name == "db" and isinstance(inner, list) and len(inner) == 1:  # Ghost's export.
            inner = inner[0]
        if isinstance(inner, list):
            # The AP wraps each result again.
            items = [
                item["item"] if isinstance(item, dict) and isinstance(item.get("item"), dict) else item
                for item in inner
            ]
            # An export may have an id and a title of its own, and an article may have a list of other things.
            if (
                not {"id", "title"} <= fields
                or any(map(_is_article, items))
                or (not items and name != "data")
            ):
                return items
        if isinstance(inner, dict) and depth and "title" not in fields:
            return [inner] if (found := _listed(inner, depth - 1)) is None else found
    return None


def _fields(record: dict[str, Any]) -> set[str]:
    return {COLUMNS[name][0] for name in fold_keys(record) if name in COLUMNS}


def _is_article(item: Any) -> bool:
    return isinstance(item, dict) and bool(_fields(item) & {"title", "body", "status"} or is_ninjs(item))


def _objects(records: list[Record]) -> Iterable[Record]:
    for line, value in records:
        yield line, value if isinstance(value, dict | Refused) else Refused("must be a JSON object")


def _record_draft(record: dict[str, Any]) -> Draft:
    return ninjs_draft(record) if is_ninjs(record) else export_draft(record)


def _drafts(records: Iterable[Record], read: Callable[[Any], Draft]) -> list[Placed]:
    items: list[Placed] = []
    for line, record in records:
        try:
            items.append((line, record if isinstance(record, Refused) else read(record)))
        except Refused as error:
            items.append((line, error))
    return items
