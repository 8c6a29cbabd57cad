"""Articles as a CMS, a database or a spreadsheet exports them."""

import re
from typing import Any

from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.markup import PLAINLY_HTML, html_to_text
from newsweave.ingest.formats.outcomes import Refused
from newsweave.ingest.formats.records import fold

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
    "genre": "genre",
    "opinion": "opinion isopinion",
    "deleted": "deleted isdeleted",
    "use": "use",
    "outside_llm": "outsidellm",
}
COLUMNS = {name: (field, rank) for field, names in NAMES.items() for rank, name in enumerate(names.split())}
TRUTHS = {**dict.fromkeys(["true", "yes", "y", "1"], True), **dict.fromkeys(["false", "no", "n", "0"], False)}
EMPTY_CELLS = {"null", "none", "nan", "nat", "n/a", "#n/a", "na", "-", "\\n"}


def export_draft(record: dict[str, Any]) -> Draft:
    given = _known_fields(record)
    related = split_ids(given.pop("related_ids", []))
    texts = {field: _text(value, field) for field, value in given.items()}
    for field, text in texts.items():
        if field in ("abstract", "body"):
            texts[field] = html_to_text(text) if PLAINLY_HTML.search(text) else text
        elif field not in ("id", "title") and text.lower() in EMPTY_CELLS:
            texts[field] = ""
    if texts.get("embargo_until", "").lower() in ("false", "no", "0"):
        del texts["embargo_until"]
    if _pop_truth(texts, "deleted"):
        texts["status"] = "canceled"
    genre = texts.pop("genre", "")
    opinion, outside_llm = _pop_truth(texts, "opinion"), _pop_truth(texts, "outside_llm")
    return Draft(
        **texts,
        related_ids=[_text(value, "related_ids") for value in related],
        genres=[genre],
        opinion=opinion,
        outside_llm=outside_llm is not False,
        strict=True,
    )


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
    if isinstance(value, list) and field in ("category", "genre"):
        value = value[0]
    elif isinstance(value, list) and field == "body" and all(isinstance(part, str) for part in value):
        value = "\n\n".join(value)
    if isinstance(value, dict) and field in ("source", "category", "genre"):
        value = value.get("name") or ""
    elif isinstance(value, dict) and isinstance(value.get("rendered"), str):  # WordPress
        value = html_to_text(value["rendered"])
    if field == "embargo_until":
        return str(value).strip()  # Whatever its shape, it must hold the article and not be refused.
    if isinstance(value, list | dict) or (isinstance(value, bool) and field in ("id", "title", "body")):
        raise Refused("must be text", field)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).replace("\x00", "").replace("\r\n", "\n").strip()
