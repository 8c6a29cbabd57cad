"""What every format is mapped to, and the one way from there to a valid article."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from newsweave.ingest.formats.dates import read_date
from newsweave.ingest.formats.embargoes import embargo_notice
from newsweave.ingest.formats.error_pages import is_error_page
from newsweave.ingest.formats.genres import declared_genre
from newsweave.ingest.formats.links import clean_url
from newsweave.ingest.formats.outcomes import UNDECODED, Reading, Refused, check_decoded
from newsweave.ingest.formats.structure import composed, spans_of
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_LABEL, digest, first_problem
from newsweave.schemas.intake import Problem

DATES = ("published_at", "updated_at", "embargo_until", "expires_at")
STATUSES = {
    **dict.fromkeys(["usable", "published", "publish", "live", "active", "embargoed"], "usable"),
    **dict.fromkeys(["withheld", "draft", "pending", "private", "unpublished", "archived"], "withheld"),
    **dict.fromkeys(["future", "scheduled", "auto-draft", "inherit", "sent"], "withheld"),
    **dict.fromkeys(["canceled", "cancelled", "killed", "deleted", "retracted", "withdrawn"], "canceled"),
    **dict.fromkeys(["trash", "trashed", "removed"], "canceled"),
}
ERROR_PAGE = "not an article: an error page, a cookie wall or a paywall's notice"
# How databases write that there is no date. The last is what PHP makes of MySQL's zeros.
NO_DATE = re.compile(r"0?|(?:0000-00-00|-0001-11-30)(?:[ T]00:00.*)?")


@dataclass
class Draft:
    """An item with its text in plain form, and its dates, link and status still as they were written."""

    id: str = ""
    title: str = ""
    abstract: str = ""
    body: str = ""
    url: str = ""
    source: str = ""
    category: str = ""
    language: str = ""
    published_at: str = ""
    updated_at: str = ""
    embargo_until: str = ""
    expires_at: str = ""
    version: str = ""
    status: str = ""
    related_ids: list[str] = field(default_factory=list)
    genres: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    paywalled: bool = False
    use: str = ""
    outside_llm: bool = True
    opinion: bool | None = None
    skip: str = ""  # Why the item is not an article.
    # An export's sender can mend a faulty field. A feed's subscriber cannot, so there it is left out.
    strict: bool = False


# An item's line, where the format has lines, and what was made of it.
Placed = tuple[int | None, Draft | Refused]


def finish(items: Iterable[Placed], *, day_first: bool | None = None, error_pages: bool = False) -> Reading:
    reading = Reading()
    for index, (line, item) in enumerate(items):
        if isinstance(item, Refused):
            reading.errors.append(Problem(index=index, line=line, field=item.field, message=str(item)))
        elif item.skip:
            reading.skipped.append(_problem(index, line, item, None, item.skip))
        elif not error_pages and _is_error_page(item):
            reading.skipped.append(_problem(index, line, item, None, ERROR_PAGE))
        else:
            try:
                reading.articles.append(_article(item, day_first))
            except Refused as error:
                reading.errors.append(_problem(index, line, item, error.field, str(error)))
            except ValidationError as error:
                reading.errors.append(_problem(index, line, item, *first_problem(error)))
    return reading


def _is_error_page(draft: Draft) -> bool:
    """A real title is worth a card, and a withdrawal must get through whatever its text."""
    parts = [each for each in (draft.title, draft.abstract, draft.body) if each]
    is_usable = STATUSES.get(draft.status.lower() or "usable") == "usable"
    return is_usable and bool(draft.abstract or draft.body) and all(map(is_error_page, parts))


def _problem(index: int, line: int | None, draft: Draft, name: str | None, message: str) -> Problem:
    shown = UNDECODED.sub("?", draft.id[:MAX_LABEL]) or None
    return Problem(index=index, line=line, id=shown, field=name, message=UNDECODED.sub("?", message))


def _article(draft: Draft, day_first: bool | None) -> Article:
    for name, value in vars(draft).items():
        if isinstance(value, str):
            check_decoded(value, name)
    url = clean_url(draft.url)
    fields: dict[str, Any] = {
        "status": _status(draft),
        "version": _version(draft),
        "use": draft.use.lower() or "rewrite",
    }
    for name in DATES:
        try:
            fields[name] = _date(draft, name, day_first)
        except ValueError as error:
            if fields["status"] != "usable":
                continue  # A withdrawal must not be lost over a date.
            if name == "embargo_until" or (name == "expires_at" and not draft.strict):
                fields["status"] = "withheld"
            elif draft.strict:
                raise Refused(str(error), name) from None
    if fields["status"] != "canceled":  # The text of a cancellation is a note to editors.
        fields |= {name: composed(getattr(draft, name)) for name in ("title", "abstract", "body")}
        _obey_notices(fields, day_first)
        if draft.status.lower().endswith("embargoed") and not fields.get("embargo_until"):
            fields["status"] = "withheld"
        _add_spans(fields)
    elif not draft.id:
        raise Refused("a cancellation needs the id of the article", "id")
    for name in ("source", "category", "language"):
        label = getattr(draft, name).replace("\x00", "")
        fields[name] = (label if draft.strict else label[:MAX_LABEL]) or None
    # A link and a title name an article, so a correction of its text replaces it.
    text = () if url and draft.title else (draft.abstract, draft.body)
    content = (url, draft.source, fields.get("published_at"), draft.title, *text)
    return Article(
        id=draft.id or digest(*content),
        url=url,
        outside_llm=draft.outside_llm,
        related_ids=tuple(draft.related_ids),
        genre=declared_genre(draft.genres, [draft.category, *draft.tags], draft.title, url, draft.opinion),
        paywalled=draft.paywalled,
        **fields,
    )


def _add_spans(fields: dict[str, Any]) -> None:
    """Only a body has spans, so an abstract that is all the text, and quotes someone, becomes the body."""
    if not fields["body"] and any(span.kind == "quotation" for span in spans_of(fields["abstract"])):
        fields["abstract"], fields["body"] = "", fields["abstract"]
    fields["spans"] = spans_of(fields["body"])


def _obey_notices(fields: dict[str, Any], day_first: bool | None) -> None:
    """The publisher's own field outranks a notice, which may be left over from a lifted embargo."""
    if fields.get("embargo_until"):
        return
    for name in ("abstract", "body"):
        if notice := embargo_notice(fields[name], day_first):
            fields[name] = notice.text
            if notice.until:
                fields["embargo_until"] = notice.until
            elif not fields.get("embargo_until"):
                fields["status"] = "withheld"


def _date(draft: Draft, name: str, day_first: bool | None) -> datetime | None:
    value = getattr(draft, name)
    if NO_DATE.fullmatch(value):
        return None
    return read_date(value, day_first=day_first, exact=name == "embargo_until")


def _status(draft: Draft) -> str:
    # Wires write a status as a word, as the code stat:usable, or as a URI that ends in the word.
    word = re.split("[:/]", draft.status.lower())[-1] if draft.status else "usable"
    if word not in STATUSES and draft.strict:
        raise Refused("must be usable, withheld or canceled", "status")
    return STATUSES.get(word, "withheld")


def _version(draft: Draft) -> int | None:
    if whole := re.fullmatch(r"([0-9]{1,18})(?:[.,]0+)?", draft.version):
        return int(whole[1])
    if draft.version and draft.strict:
        raise Refused("must be a whole number", "version")
    return None
