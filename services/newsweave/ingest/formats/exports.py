"""Articles as a CMS, a database or a spreadsheet exports them."""

import re
from typing import Any

from pydantic import TypeAdapter

from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.markup import NEEDS_READING, html_to_text
from newsweave.ingest.formats.outcomes import Refused
from newsweave.ingest.formats.paywalls import is_paywalled
from newsweave.ingest.formats.records import EMPTY_CELLS, TRUTHS, fold
from newsweave.ingest.formats.structure import KINDS, stripped, with_spans, without
from newsweave.schemas.article import MAX_SPANS, Span, check_spans

# Folded names for each field, best first.
NAMES = {
    "id": "id articleid newsid guid uuid uid uri",
    "title": "title headline heading",
    "abstract": "abstract lead summary description standfirst teaser excerpt subtitle",
    "body": "body text content bodytext fulltext articletext articlebody contenttext bodyhtml contenthtml",
    "url": "url link permalink weburl canonicalurl articleurl",
    "source": "source publisher publication outlet sourcename",
    "category": "category section categories sectionname",
    "language": "language lang",
    "published_at": "publishedat published date pubdate publishdate publisheddate publicationdate "
    "datepublished publishedtime publishedon datetime timestamp createdat created",
    "updated_at": "updatedat updated modifiedat modified datemodified lastmodified lastupdated",
    "embargo_until": "embargountil embargoeduntil embargo embargoed",
    "expires_at": "expiresat expires expiry",
    "version": "version",
    "status": "status pubstatus",
    "related_ids": "relatedids related",
    "genre": "genre genres",
    "tags": "tags",
    "opinion": "opinion isopinion",
    "deleted": "deleted isdeleted",
    "use": "use",
    "outside_llm": "outsidellm",
}
COLUMNS = {name: (field, rank) for field, names in NAMES.items() for rank, name in enumerate(names.split())}
SPANS = TypeAdapter(list[Span])
NOT_TEXT = re.compile(r"\x00|\r(?=\n)")


def export_draft(record: dict[str, Any]) -> Draft:
    given = _known_fields(record)
    related = split_ids(given.pop("related_ids", []))
    genres = [*_labels(given.pop("genre", [])), *_labels(record.get("@type", []))]
    tags = [*_labels(given.pop("tags", [])), *_labels(given.get("category", []))]
    if isinstance(given.get("body"), str) and isinstance(record.get("spans"), list):
        given["body"] = _with_given_spans(given["body"], record["spans"])
    texts = {field: _text(value, field) for field, value in given.items()}
    for field, text in texts.items():
        if field in ("abstract", "body"):
            texts[field] = html_to_text(text) if NEEDS_READING.search(text) else text
        elif field not in ("id", "title") and text.lower() in EMPTY_CELLS:
            texts[field] = ""
    if texts.get("embargo_until", "").lower() in ("false", "no", "0"):
        del texts["embargo_until"]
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
        strict=True,
    )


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
    if re.fullmatch(r"\d[.,]\d+E\+\d+", draft.id):
        raise Refused(f"a spreadsheet rounded it to {draft.id[:40]}: format the column as text", "id")
    draft.id = re.sub(r"^(\d+)\.0$", r"\1", draft.id)
    return draft


def split_ids(value: Any) -> list[Any]:
    """A list of ids, which in a table's cell is one string."""
    if isinstance(value, str):
        return re.findall(r"""[^\s,;|\[\]"']+""", value)
    return value if isinstance(value, list) else [value]


def _known_fields(record: dict[str, Any]) -> dict[str, Any]:
    found = [
        (*COLUMNS[name], value)
        for key, value in record.items()
        if (name := fold(key[:100])) in COLUMNS and value not in (None, "", [], {})
    ]
    return {field: value for field, _, value in sorted(found, key=lambda entry: -entry[1])}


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
