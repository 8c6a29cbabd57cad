"""IPTC ninjs 1 to 3. Version 3 only changed the case of the names, so they are folded."""

import re
from typing import Any

from newsweave.ingest.formats.boilerplate import without_marks, without_notes
from newsweave.ingest.formats.drafts import STATUSES, Draft
from newsweave.ingest.formats.genres import reason_to_skip
from newsweave.ingest.formats.markup import html_to_text, one_line, plain_to_text
from newsweave.ingest.formats.paywalls import is_paywalled
from newsweave.ingest.formats.records import first_text, fold_keys

OWN_NAMES = {"versioncreated", "firstcreated", "headlines", "bodies", "bodyxhtml"}
SHARED_NAMES = {"pubstatus", "headline", "type", "bodyhtml", "bodytext"}
# The AP's item addresses carry a token for the request and a tag for the version.
REQUEST_PARAMETERS = re.compile(r"\?(?:qt|et|ai)=[\w-]*(?:&(?:qt|et|ai)=[\w-]*)*$")
PRIVATE_ROLE = re.compile(r"note|private|internal|nonpublic|advisory")
MAIN_ROLE = re.compile(r"\b(?:main|full|body|complete)\b")
PART_ROLE = re.compile(r"teaser|summary|abstract|lead|intro|short|excerpt|caption|sidebar|box")


def is_ninjs(record: dict[str, Any]) -> bool:
    names = set(fold_keys(record))
    if names & {"text", "body", "content"}:
        return False
    return bool(
        names & OWN_NAMES or ("uri" in names and names & SHARED_NAMES) or {"guid", "pubstatus"} <= names
    )


def ninjs_draft(record: dict[str, Any]) -> Draft:
    item = fold_keys(record)
    uri = first_text(item, "uri", "guid", "id")
    headlines = sorted(_entries(item, "headlines"), key=lambda entry: entry.get("role", "main") != "main")
    title = one_line(
        first_text(headlines[0], "value") if headlines else first_text(item, "headline", "title")
    )
    body = _text(item, "bodies", "body")
    genres = [
        first_text(entry, key)
        for entry in _entries(item, "genres", "genre")
        for key in ("name", "uri", "code", "literal")
    ]
    subjects = [first_text(entry, "name") for entry in _entries(item, "subjects", "subject", "service")]
    status = first_text(item, "pubstatus")
    return Draft(
        id=REQUEST_PARAMETERS.sub("", uri),
        title=without_marks(title),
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
        paywalled=is_paywalled(record),
        skip=reason_to_skip(
            first_text(item, "type"),
            [*genres, first_text(item, "profile")],
            title,
            has_body=bool(body),
            withdrawn=STATUSES.get(status.lower(), "usable") != "usable",
            signals=_signals(item, uri),
        ),
    )


def _signals(item: dict[str, Any], uri: str) -> list[str] | None:
    """None unless the item is the AP's, which alone has this field."""
    if isinstance(signals := item.get("signals"), list):
        return [each for each in signals if isinstance(each, str)]
    return [] if re.match(r"https?://api\.ap\.org/", uri) else None


def _text(item: dict[str, Any], plural: str, singular: str) -> str:
    """One rendition of the text: the main one, and in HTML if possible, which marks paragraphs and notes."""
    renditions = [(kind, first_text(item, singular + kind)) for kind in ("html", "xhtml", "text")]
    for entry in _entries(item, plural):
        if not PRIVATE_ROLE.search(role := first_text(entry, "role").lower()):
            kind = f"{role} {first_text(entry, 'contenttype').lower()}"
            renditions.append((kind, first_text(entry, "value")))
    for kind, value in sorted(renditions, key=lambda pair: _rank(pair[0], is_body=singular == "body")):
        read = html_to_text if re.search("html|xml|nitf", kind) else plain_to_text
        if value and (text := read(value)):
            return text
    return ""


def _rank(kind: str, *, is_body: bool) -> tuple[bool, ...]:
    is_part = is_body and bool(PART_ROLE.search(kind))
    return is_part, not MAIN_ROLE.search(kind), "html" not in kind, "nitf" in kind


def _entries(item: dict[str, Any], *names: str) -> list[dict[str, Any]]:
    lists = (item[name] for name in names if isinstance(item.get(name), list))
    return [fold_keys(entry) for entries in lists for entry in entries if isinstance(entry, dict)]
