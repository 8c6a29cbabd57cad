"""RSS and Atom, through feedparser, which also copes with feeds that are not valid XML."""

import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from newsweave.ingest.formats.boilerplate import without_footers
from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.links import absolute
from newsweave.ingest.formats.markup import html_to_text, one_line, plain_to_text
from newsweave.ingest.formats.outcomes import Unreadable
from newsweave.ingest.formats.trees import Element
from newsweave.schemas.fields import MAX_ABSTRACT

# Outside CDATA, an & that starts no reference, or one whose number may be no character.
BARE_AMPERSAND = re.compile(rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!\w+;|#\d{1,4};|#x[0-9a-fA-F]{1,3};)")
ITEM_START = re.compile(rb"<(?:\w+:)?(?:item|entry)[\s>]")
ITEM_END = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")


def parse_feed(data: bytes, charset: str | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The feed's own fields, and its entries."""
    headers = {"content-type": f"application/xml; charset={charset}"} if charset else None
    if b"\x00" not in data[:4]:  # Not in UTF-16, where the same byte can be half of any character.
        # feedparser would mend "R&D" to "R&D;", and give up the whole feed over half an emoji.
        data = BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
    try:
        # A stream, because feedparser would take anything else for a path or a URL to open.
        parsed = feedparser.parse(
            io.BytesIO(data.lstrip()),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # Its lenient parser lets assorted errors out.
        raise Unreadable(f"not a valid feed: {error}") from None
    return _plain(parsed.feed), _plain(parsed.entries)


def _plain(value: Any) -> Any:
    """feedparser answers for a missing key with another's value, and gives None for a broken element."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in dict.items(value) if inner is not None}
    return [_plain(inner) for inner in value] if isinstance(value, list) else value


def ends_inside_item(data: bytes) -> bool:
    last_start = max((found.end() for found in ITEM_START.finditer(data)), default=None)
    return last_start is not None and not ITEM_END.search(data, last_start)


def entry_draft(entry: dict[str, Any], feed: dict[str, Any]) -> Draft:
    summary = _text(entry.get("summary_detail") or {"type": "html", "value": entry.get("summary", "")})
    body = max(map(_text, entry.get("content", [])), key=len, default="")
    title = one_line(_title(entry))
    summary, body = _without_repeats(title, summary, body)
    tags = [one_line(tag.get("label") or tag.get("term") or "") for tag in entry.get("tags", [])]
    valid = dict(re.findall(r"(start|end)\s*=\s*([^;]*[^;\s])", entry.get("dcterms_valid", "")))
    return Draft(
        id=entry.get("id", "").strip(),
        title=title,
        abstract=summary,
        body=body,
        url=absolute(entry.get("feedburner_origlink") or _link(entry), feed.get("link", "")),
        source=one_line(entry.get("source", {}).get("title") or feed.get("title", "")),
        category=next(filter(None, tags), ""),
        language=entry.get("language") or feed.get("language") or "",
        published_at=entry.get("published") or entry.get("created") or entry.get("updated", ""),
        updated_at=entry.get("updated", ""),
        embargo_until=entry.get("validity_start") or valid.get("start", ""),
        expires_at=entry.get("expired") or entry.get("validity_end") or valid.get("end", ""),
        status="withheld" if entry.get("app_draft") == "yes" else "",
        genres=tags,
    )


def tombstones(root: Element) -> Iterator[tuple[int | None, Draft]]:
    """Atom's deleted entries (RFC 6721)."""
    for deleted in root.iter("{*}deleted-entry", "at:deleted-entry"):  # The prefix may be undeclared.
        yield (
            deleted.sourceline,
            Draft(id=deleted.get("ref", "").strip(), updated_at=deleted.get("when", ""), status="canceled"),
        )


def _without_repeats(title: str, summary: str, body: str) -> tuple[str, str]:
    """Feeds put the same words in several fields, and some put the whole story in the summary."""
    body = "" if body == title else body
    if len(summary) > MAX_ABSTRACT:
        return "", max(summary, body, key=len)
    excerpt = "".join(summary.split()).rstrip(".…")
    if "".join(body.split()).startswith(excerpt) and (summary == body or not body.startswith(summary)):
        return "", body
    return summary, body


def _title(entry: dict[str, Any]) -> str:
    title: str = entry.get("title", "")
    return html_to_text(title) if "xhtml" in entry.get("title_detail", {}).get("type", "") else title


def _link(entry: dict[str, Any]) -> str:
    # feedparser offers any id as the link, though only one that is a web address can be.
    link: str = entry.get("link", "").strip()
    return "" if entry.get("guidislink") and not entry.get("links") and "://" not in link else link


def _text(content: dict[str, Any]) -> str:
    kind, value = content.get("type", ""), content.get("value", "")
    if "html" in kind:
        return without_footers(html_to_text(value))
    return without_footers(plain_to_text(value)) if kind.startswith("text") else ""
