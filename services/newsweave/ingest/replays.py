"""Tells a document that is read again from one that says something new. No I/O.

A request is always its sender's latest word. A file or a feed is read again and again, and speaks only
when what it holds of an article has changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from newsweave.ingest.versions import NotApplied, Stored, is_later, supersede, was_applied
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest

REMEMBERED_ORIGINS = 100
REQUESTS = ""

Outcome = Literal["accepted", "updated", "unchanged"] | NotApplied


@dataclass(frozen=True)
class Origin:
    """A file or a feed. Both fields are digests: of its path or address, and of a feed's host."""

    id: str
    site: str | None = None


class Form(NamedTuple):
    """An article within its source's rights, and its fingerprint as it was sent."""

    article: Article
    mark: str


def apply_forms(
    stored: Stored | None, forms: Sequence[Form], now: float, origin: Origin | None, *, bulk: bool = False
) -> tuple[Stored, list[Outcome]]:
    """Takes all that one document holds of one article. Gives the new state, and each form's outcome."""
    said = [(mark, each.updated_at, each.genre, each.paywalled, each.spans) for each, mark in forms]
    name = origin.id if origin else REQUESTS

    def statement(state: Stored) -> str:
        # A request is a retry only while nothing has happened since.
        return digest(said, "" if origin else state.revision, size=8)

    outcomes: list[Outcome] = []
    if stored and (
        (stored.origins or {}).get(name) == statement(stored)
        or (origin and _is_old_copy(stored, forms, origin, bulk=bulk))
    ):
        stored, outcomes = _replay(stored, forms, now)
    else:
        for form in forms:
            stored, outcome = _attempt(stored, form, now)
            outcomes.append(outcome)
    assert stored
    if origin or len(forms) > 1:
        origins = [*{**(stored.origins or {}), name: statement(stored)}.items()]
        stored = replace(stored, origins=dict(origins[-REMEMBERED_ORIGINS:]))
    return stored, outcomes


def _attempt(stored: Stored | None, form: Form, now: float) -> tuple[Stored | None, Outcome]:
    try:
        after = supersede(stored, form.article, now, form.mark)
    except NotApplied as refusal:
        return stored, refusal
    return (
        after,
        "unchanged" if after is stored else "updated" if stored and not stored.retired else "accepted",
    )


def _is_old_copy(stored: Stored, forms: Sequence[Form], origin: Origin, *, bulk: bool) -> bool:
    """An archive that has been moved, or a file or feed that was read before origins were kept."""
    is_unknown = stored.origins is None or (bulk and origin.id not in stored.origins)
    return is_unknown and all(
        _was_applied(stored, each) and not is_later(each.article, stored) for each in forms
    )


def _was_applied(stored: Stored, form: Form) -> bool:
    return form.mark in stored.fingerprints or was_applied(form.article, stored)


def _as_described(form: Form, stored: Article) -> Form:
    """A text that is read again keeps its stored genre and spans. A paywall is a right, and is renewed."""
    if form.article.text != stored.text or not stored.text:
        return form
    kept = {name: getattr(stored, name) for name in ("abstract", "body", "spans", "genre")}
    return form._replace(article=form.article.model_copy(update=kept))


def _replay(stored: Stored, forms: Sequence[Form], now: float) -> tuple[Stored, list[Outcome]]:
    """Changes nothing, unless the source's rights have changed since the form in force was applied."""
    trials = [_attempt(stored, _as_described(each, stored.article), now) for each in forms]
    latest = [each.mark in stored.fingerprints[-1:] and stored.article.status == "usable" for each in forms]
    holds = any(latest) or any(outcome == "unchanged" for _, outcome in trials)
    outcomes: list[Outcome] = []
    renewed = stored
    for form, is_latest, (after, outcome) in zip(forms, latest, trials, strict=True):
        if is_latest and after and after.revision > stored.revision:
            renewed = after
        elif holds and _was_applied(stored, form):
            outcome = "unchanged"
        elif outcome == "updated":
            outcome = NotApplied("it was read like this before, and the article has been changed since")
        outcomes.append(outcome)
    return renewed, outcomes
