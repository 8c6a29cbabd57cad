"""Give each distinct item of a feed one id, although feeds omit, reuse and repeat theirs."""

from collections import defaultdict
from itertools import pairwise

from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.likeness import is_revision, own_page, told_apart
from newsweave.ingest.formats.links import clean_url
from newsweave.schemas.fields import MAX_ID, digest

MAX_GUID = MAX_ID // 2  # Leaves room for a suffix here and for the publisher's scope later.


def identify(drafts: list[Draft]) -> None:
    """Set each draft's `id`, and `skip` on those that are empty or repeat another."""
    for draft in drafts:
        draft.id = clean_url(draft.id) or draft.id
        draft.url = clean_url(draft.url) or ""
        if len(draft.id) > MAX_GUID or not draft.id.isprintable():
            draft.id = digest(ascii(draft.id))
        if not (draft.skip or draft.status or draft.title or draft.abstract or draft.body):
            draft.skip = "not an article: it has neither a title nor text"
    items = [draft for draft in drafts if not draft.skip and draft.status != "canceled"]
    _skip_repeats(items)

    groups: defaultdict[str, list[Draft]] = defaultdict(list)
    for draft in items:
        # A link outlasts an edit of the headline, so it stands in for a missing id.
        draft.id = draft.id or (digest(ascii(draft.url)) if own_page(draft) else _fingerprint(draft))
        if not draft.skip:
            groups[draft.id].append(draft)
    for group in groups.values():
        if not all(_is_listed_again(one, other) for one, other in pairwise(group)):
            by_link = len(set(filter(None, map(own_page, group)))) == len(group)
            for draft in group:
                draft.id = told_apart(draft, by_link=by_link)


def _is_listed_again(one: Draft, other: Draft) -> bool:
    """A feed that lists two headlines side by side means two articles, unless it dates one as an edit."""
    is_edit = one.updated_at != other.updated_at and (
        one.published_at == other.published_at
        or (one.published_at, other.published_at) == (one.updated_at, other.updated_at)
    )
    return (one.title == other.title or is_edit) and is_revision(one, other)


def _skip_repeats(items: list[Draft]) -> None:
    seen = set()
    first_ids: dict[tuple[str, str], str] = {}
    for draft in items:
        key = (draft.url or draft.id, _fingerprint(draft), draft.updated_at, draft.status)
        # The same page and text under another id is an id that changed with the headline.
        text = draft.abstract + draft.body
        renamed = text and own_page(draft) and first_ids.setdefault((draft.url, text), draft.id) != draft.id
        if key in seen or renamed:
            draft.skip = "repeats an earlier item"
        seen.add(key)


def _fingerprint(draft: Draft) -> str:
    return digest(ascii((draft.url, draft.title, draft.abstract, draft.body)))
