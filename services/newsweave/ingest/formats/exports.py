"""Articles as a CMS, a database or a spreadsheet exports them."""

import re
from typing import Any

from pydantic import TypeAdapter

from newsweave.ingest.formats.drafts import STATUSES, Draft
from newsweave.ingest.formats.markup import NEEDS_READING, html_to_text
from newsweave.ingest.formats.outcomes import Refused
from newsweave.ingest.formats.paywalls import is_paywalled
from newsweave.ingest.formats.records import EMPTY_CELLS, TRUTHS, known_fields
from newsweave.ingest.formats.structure import KINDS, stripped, with_spans, without
from newsweave.ingest.formats.tables import id_in_cell
from newsweave.ingest.formats.wordpress import reason_to_skip_post
from newsweave.schemas.article import MAX_SPANS, Span, check_spans

# Folded names for each field, best first.
NAMES = {
    "id": "id articleid newsid guid uuid uid uri",
    "title": "title headline heading posttitle",
    "abstract": "abstract lead summary description standfirst teaser customexcerpt excerpt subtitle "
    "postexcerpt",
    "body": "body text content bodytext fulltext articletext articlebody contenttext bodyhtml contenthtml "
    "html plaintext",
    "url": "url link permalink weburl canonicalurl articleurl",
    "source": "source publisher publication outlet sourcename",
    "category": "category section categories sectionname",
    "language": "language lang",
    "published_at": "publishedat dategmt postdategmt published date pubdate publishdate publisheddate "
    "publicationdate datepublished publishedtime publishedon datetime timestamp createdat created postdate",
    "updated_at": "updatedat modifiedgmt postmodifiedgmt updated modifiedat modified datemodified "
    "lastmodified lastupdated",
    "embargo_until": "embargountil embargoeduntil embargo embargoed",
    "expires_at": "expiresat expires expiry",
    "version": "version",
    "status": "status pubstatus poststatus",
    "draft": "draft isdraft",
    "is_published": "ispublished",
    "visibility": "visibility",
    "password": "password postpassword",
    "post_type": "posttype",
    "post_content": "postcontent",
    "related_ids": "relatedids related",
    "genre": "genre genres",
    "tags": "tags articlesection",
    "opinion": "opinion isopinion",
    "deleted": "deleted isdeleted",
    "use": "use",
    "outside_llm": "outsidellm",
}
COLUMNS = {name: (field, rank) for field, names in NAMES.items() for rank, name in enumerate(names.split())}
SPANS = TypeAdapter(list[Span])
NOT_TEXT = re.compile(r"\x00|\r(?=\n)")


def export_draft(record: dict[str, Any]) -> Draft:
    given = known_fields(_with_published_flag(record), COLUMNS)
    related = split_ids(given.pop("related_ids", []))
    genres = [*_labels(given.pop("genre", [])), *_labels(record.get("@type", []))]
    tags = [*_labels(given.pop("tags", [])), *_labels(given.get("category", []))]
    if isinstance(given.get("body"), str) and isinstance(record.get("spans"), list):
        given["body"] = _with_given_spans(given["body"], record["spans"])
    hidden, post_type = _pop_hidden(given), str(given.pop("post_type", ""))
    post = given.pop("post_content", None)
    texts = {field: _text(value, field) for field, value in given.items()}
    for field, text in texts.items():
        if field in ("abstract", "body"):
            texts[field] = html_to_text(text) if NEEDS_READING.search(text) else text
        elif field not in ("id", "title") and text.lower() in EMPTY_CELLS:
            texts[field] = ""
    if texts.get("embargo_until", "").lower() in ("false", "no", "0"):
        del texts["embargo_until"]
    if isinstance(post, str) and "body" not in texts:
        texts["body"] = html_to_text(post, blank_lines=True)
    if hidden and STATUSES.get(texts.get("status", "").lower()) != "canceled":
        texts["status"] = "withheld"
    if _pop_truth(texts, "deleted"):
        texts["status"] = "canceled"
    opinion, outside_llm = _pop_truth(texts, "opinion"), _pop_truth(texts, "outside_llm")
    return Draft(
        **texts,
        related_ids=[_text(value, "related_ids") for value in related],
        genres=genres,
        tags=tags,
        paywalled=is_paywalled(record),
        opinion=opinion,
        outside_llm=outside_llm is not False,
        skip=reason_to_skip_post(post_type),
        strict=True,
    )


def _with_published_flag(record: dict[str, Any]) -> dict[str, Any]:
    """`published` is a date in some exports, and true or false in others. A number is a date."""
    for name in ("published", "Published", "PUBLISHED"):
        if (word := str(record.get(name, "")).strip().lower()).isalpha() and word in TRUTHS:
            return {"is_published" if key == name else key: value for key, value in record.items()}
    return record


def _pop_hidden(given: dict[str, Any]) -> bool:
    """Whether a post is a draft, is private or has a password, whatever its status says."""
    draft, visibility, password = (
        str(given.pop(name, "") or "").strip().lower() for name in ("draft", "visibility", "password")
    )
    is_protected = any(isinstance(value, dict) and value.get("protected") is True for value in given.values())
    has_password = bool(password) and password not in EMPTY_CELLS
    is_published = TRUTHS.get(str(given.pop("is_published", "")).strip().lower(), True)
    is_draft = TRUTHS.get(draft, False) or not is_published
    return is_draft or visibility in ("private", "password") or has_password or is_protected


def _labels(value: Any) -> list[str]:
    """Names, from a list of them or of objects that have one, or from a table's cell."""
    listed = (
        value if isinstance(value, list) else re.split("[,;]", value) if isinstance(value, str) else [value]
    )
    names = (each.get("name") if isinstance(each, dict) else each for each in listed)
    return [name for name in names if isinstance(name, str)]


def _with_given_spans(body: str, given: list[Any]) -> str:
    """Other tools have spans of their own kinds, which are ignored like any unknown field."""
    ours = [each for each in given if isinstance(each, dict) and each.get("kind") in KINDS.values()]
    if len(ours) > MAX_SPANS:
        raise Refused(f"must be at most {MAX_SPANS}", "spans")
    try:
        check_spans(spans := SPANS.validate_python(ours), body)
    except ValueError:
        raise Refused("each needs a start and an end inside the body, in order", "spans") from None
    return with_spans(body, spans)


def _pop_truth(texts: dict[str, str], field: str) -> bool | None:
    text = texts.pop(field, "").lower()
    if text and text not in TRUTHS:
        raise Refused("must be true or false", field)
    return TRUTHS.get(text)


def row_draft(row: dict[str, str]) -> Draft:
    """A table's row, whose numeric id a spreadsheet may have reformatted."""
    draft = export_draft(row)
    draft.id = id_in_cell(draft.id, "id")
    draft.related_ids = [id_in_cell(each, "related_ids") for each in draft.related_ids]
    return draft


def split_ids(value: Any) -> list[Any]:
    """A list of ids, which in a table's cell is one string."""
    if isinstance(value, str):
        return re.findall(r"""[^\s,;|\[\]"']+""", value)
    return value if isinstance(value, list) else [value]


def _text(value: Any, field: str) -> str:
    if isinstance(value, list) and field == "category":
        value = value[0]
    elif isinstance(value, list) and field == "body" and all(isinstance(part, str) for part in value):
        value = "\n\n".join(value)
    if isinstance(value, dict) and field in ("source", "category"):
        value = value.get("name") or ""
    elif isinstance(value, dict) and isinstance(value.get("rendered"), str):  # WordPress
        value = html_to_text(value["rendered"])
    if field == "embargo_until":
        return str(value).strip()  # Whatever its shape, it must hold the article and not be refused.
    if isinstance(value, list | dict) or (isinstance(value, bool) and field in ("id", "title", "body")):
        raise Refused("must be text", field)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return stripped(without(NOT_TEXT, value)) if isinstance(value, str) else str(value)
