"""IPTC ninjs 1 to 3. Version 3 only changed the case of the names, so they are folded."""

import re
from typing import Any

from newsweave.ingest.formats.boilerplate import wire_headline, without_notes
from newsweave.ingest.formats.drafts import STATUSES, Draft
from newsweave.ingest.formats.genres import reason_to_skip
from newsweave.ingest.formats.markup import html_to_text, one_line, plain_to_text
from newsweave.ingest.formats.records import fold

OWN_NAMES = {"versioncreated", "firstcreated", "headlines", "bodies", "bodyxhtml"}
SHARED_NAMES = {"pubstatus", "headline", "type", "bodyhtml", "bodytext"}
# The AP's item addresses carry a token for the request and a tag for the version.
REQUEST_PARAMETERS = re.compile(r"\?(?:qt|et|ai)=[\w-]*(?:&(?:qt|et|ai)=[\w-]*)*$")
PRIVATE_ROLE = re.compile(r"note|private|internal|nonpublic|advisory")


def is_ninjs(record: dict[str, Any]) -> bool:
    names = {fold(key[:100]) for key in record}
    if names & {"text", "body", "content"}:
        return False
    return bool(
        names & OWN_NAMES or ("uri" in names and names & SHARED_NAMES) or {"guid", "pubstatus"} <= names
    )


def ninjs_draft(record: dict[str, Any]) -> Draft:
    item = _folded(record)
    uri = first_text(item, "uri", "guid", "id")
    headlines = sorted(_entries(item, "headlines"), key=lambda entry: entry.get("role", "main") != "main")
    title = one_line(
        first_text(headlines[0], "value") if headlines else first_text(item, "headline", "title")
    )
    body = _text(item, "bodies", "body")
    genres = [
        first_text(entry, key)
        for entry in _entries(item, "genres", "genre")
        for key in ("name", "uri", "code")
    ]
    subjects = [first_text(entry, "name") for entry in _entries(item, "subjects", "subject", "service")]
    status = first_text(item, "pubstatus")
    return Draft(
        id=REQUEST_PARAMETERS.sub("", uri),
        title=wire_headline(title),
        abstract=without_notes(_text(item, "descriptions", "description"), title),
        body=without_notes(body, title),
        url=first_text(item, "url") or ("" if REQUEST_PARAMETERS.search(uri) else uri),
        source=first_text(item, "source", "provider", "copyrightholder"),
        category=next((name for name in subjects if len(name) > 1), ""),  # The AP lists one-letter codes.
        language=first_text(item, "language"),
        published_at=first_text(item, "firstcreated", "contentcreated", "versioncreated"),
        updated_at=first_text(item, "versioncreated"),
        # An embargo of any shape must hold the item, so these are not limited to strings.
        embargo_until=str(item.get("embargoed") or item.get("embargoeduntil") or item.get("embargo") or ""),
        expires_at=first_text(item, "expires"),
        version=first_text(item, "version"),
        status=status,
        genres=[*genres, first_text(item, "profile")],
        skip=reason_to_skip(
            first_text(item, "type"),
            [*genres, first_text(item, "profile")],
            title,
            has_body=bool(body),
            withdrawn=STATUSES.get(status.lower(), "usable") != "usable",
        ),
    )


def _text(item: dict[str, Any], plural: str, singular: str) -> str:
    """One rendition of the text. HTML comes first, since it marks paragraphs and notes."""
    renditions = [(kind, first_text(item, singular + kind)) for kind in ("html", "xhtml", "text")]
    for entry in _entries(item, plural):
        if not PRIVATE_ROLE.search(role := first_text(entry, "role").lower()):
            renditions.append((role + first_text(entry, "contenttype").lower(), first_text(entry, "value")))
    for kind, value in sorted(renditions, key=lambda pair: ("html" not in pair[0], "nitf" in pair[0])):
        if (
            text := (html_to_text if re.search("html|xml|nitf", kind) else plain_to_text)(value)
            if value
            else ""
        ):
            return text
    return ""


def _folded(record: dict[str, Any]) -> dict[str, Any]:
    return {fold(key[:100]): value for key, value in record.items()}


def _entries(item: dict[str, Any], *names: str) -> list[dict[str, Any]]:
    lists = (item[name] for name in names if isinstance(item.get(name), list))
    return [_folded(entry) for entries in lists for entry in entries if isinstance(entry, dict)]


def first_text(item: dict[str, Any], *names: str) -> str:
    values = (str(item[name]).strip() for name in names if isinstance(item.get(name), str | int))
    return next(filter(None, values), "").replace("\x00", "")
