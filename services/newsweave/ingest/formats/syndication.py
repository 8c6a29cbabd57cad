"""RSS and Atom, through feedparser, which also copes with feeds that are not valid XML."""

import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from newsweave.ingest.formats.boilerplate import feed_text, without_marks
from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.links import absolute
from newsweave.ingest.formats.markup import html_to_text, one_line, plain_to_text
from newsweave.ingest.formats.outcomes import Unreadable
from newsweave.ingest.formats.paywalls import is_paywalled
from newsweave.ingest.formats.trees import Element
from newsweave.ingest.formats.wordpress import PROTECTED, reason_to_skip_post
from newsweave.schemas.fields import MAX_ABSTRACT

# feedparser's patterns take quadratic time over what comes before the root, and it needs none of that.
PROLOG = re.compile(rb"(?s)(?:[^<]++|<\?.*?\?>|<!--.*?-->)*+.*?(?=<\w|\Z)")
ITEM_START = re.compile(rb"<(?:\w+:)?(?:item|entry)[\s>]")
ITEM_END = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")


def parse_feed(data: bytes) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A mended feed's own fields, and its entries."""
    try:
        # A stream, because feedparser would take anything else for a path or a URL to open.
        parsed = feedparser.parse(
            io.BytesIO(b'<?xml version="1.0"?>\n' + PROLOG.sub(b"", data, count=1)),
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
    exported = "wp_post_type" in entry or "wp_status" in entry
    body = max((_text(each, blank_lines=exported) for each in entry.get("content", [])), key=len, default="")
    summary = summary or _text({"type": "html", "value": _field(entry, "excerpt_encoded")})
    if not (summary or body) and _is_recording(entry):
        summary = _text({"type": "html", "value": entry.get("mediacaption", "")})
    title = without_marks(one_line(_title(entry)))
    summary, body = _without_repeats(title, summary, body)
    tags = [one_line(tag.get("label") or tag.get("term") or "") for tag in entry.get("tags", [])]
    start, end = _validity(_field(entry, "validity") or _field(entry, "dcterms_valid"))
    available = _field(entry, "dcterms_available")
    return Draft(
        id=entry.get("id", "").strip(),
        title=title,
        abstract=summary,
        body=body,
        url=absolute(entry.get("feedburner_origlink") or _link(entry), feed.get("link", "")),
        source=one_line(entry.get("source", {}).get("title") or feed.get("title", "")),
        category=next(filter(None, tags), ""),
        language=entry.get("language") or feed.get("language") or "",
        published_at=entry.get("published")
        or entry.get("created")
        or entry.get("updated")
        or _field(entry, "wp_post_date_gmt"),
        updated_at=entry.get("updated", ""),
        embargo_until=start or _validity(available)[0] or available,
        expires_at=entry.get("expired") or end,
        status="withheld" if _is_unpublished(entry) or PROTECTED in (summary, body) else "",
        skip=reason_to_skip_post(_field(entry, "wp_post_type")),
        genres=[_field(entry, name) for name in ("genre", "prism_genre", "dc_type")],
        tags=tags,
        paywalled=is_paywalled(entry),
    )


def tombstones(root: Element) -> Iterator[tuple[int | None, Draft]]:
    """Atom's deleted entries (RFC 6721)."""
    for deleted in root.iter("{*}deleted-entry", "at:deleted-entry"):  # The prefix may be undeclared.
        yield (
            deleted.sourceline,
            Draft(id=deleted.get("ref", "").strip(), updated_at=deleted.get("when", ""), status="canceled"),
        )


def _field(entry: dict[str, Any], name: str) -> str:
    """The text of an element that feedparser does not know. Of one with attributes, it keeps only those."""
    return value.strip() if isinstance(value := entry.get(name), str) else ""


def _is_unpublished(entry: dict[str, Any]) -> bool:
    is_draft = _field(entry, "app_draft") == "yes" or _field(entry, "wp_status") not in ("", "publish")
    return is_draft or bool(_field(entry, "wp_post_password"))


def _validity(period: str) -> tuple[str, str]:
    """The ends of a DCMI period, or of an ISO 8601 interval, where an open end is empty or two dots."""
    if interval := re.fullmatch(r"([^/=]*)/([^/=]*)", period):
        return interval[1].strip(". "), interval[2].strip(". ")
    named = dict(re.findall(r"(start|end)\s*=\s*([^;]*[^;\s])", period))
    return named.get("start", ""), named.get("end", "")


def _is_recording(entry: dict[str, Any]) -> bool:
    """Whether the item is a video or a podcast, whose caption may be all the text that it has."""
    kinds = (media.get("medium") or media.get("type", "") for media in entry.get("media_content", []))
    return "yt_videoid" in entry or any(kind.startswith(("video", "audio")) for kind in kinds)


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


def _text(content: dict[str, Any], *, blank_lines: bool = False) -> str:
    kind, value = content.get("type", ""), content.get("value", "")
    if "html" in kind:
        return feed_text(html_to_text(value, blank_lines=blank_lines))
    return feed_text(plain_to_text(value)) if kind.startswith("text") else ""
