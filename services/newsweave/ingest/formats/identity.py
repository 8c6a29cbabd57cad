"""Give each distinct item of a feed one id, although feeds omit, reuse and repeat theirs."""

from collections import defaultdict

from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.links import clean_url, is_home_page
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
        draft.id = draft.id or (digest(ascii(draft.url)) if _has_own_page(draft) else _fingerprint(draft))
        if not draft.skip:
            groups[draft.id].append(draft)
    for group in groups.values():
        if len(group) > 1 and not _are_revisions(group):
            links = {draft.url for draft in group if _has_own_page(draft)}
            for draft in group:
                mark = digest(ascii(draft.url)) if len(links) == len(group) else _fingerprint(draft)
                draft.id = f"{draft.id}#{mark[:16]}"


def _skip_repeats(items: list[Draft]) -> None:
    seen = set()
    first_ids: dict[tuple[str, str], str] = {}
    for draft in items:
        key = (draft.url or draft.id, _fingerprint(draft), draft.updated_at, draft.status)
        # The same page and text under another id is an id that changed with the headline.
        text = draft.abstract + draft.body
        renamed = (
            text and _has_own_page(draft) and first_ids.setdefault((draft.url, text), draft.id) != draft.id
        )
        if key in seen or renamed:
            draft.skip = "repeats an earlier item"
        seen.add(key)


def _are_revisions(group: list[Draft]) -> bool:
    """Whether items that share an id are one article at several times."""
    if len({draft.url for draft in group}) > 1:
        return False
    if len({draft.updated_at for draft in group}) == len(group) and len({d.published_at for d in group}) == 1:
        return True
    titles, texts = {draft.title for draft in group}, {draft.abstract + draft.body for draft in group}
    return _has_own_page(group[0]) and any(
        len(values) == 1 and "" not in values for values in (titles, texts)
    )


def _has_own_page(draft: Draft) -> bool:
    return bool(draft.url) and not is_home_page(draft.url)


def _fingerprint(draft: Draft) -> str:
    return digest(ascii((draft.url, draft.title, draft.abstract, draft.body)))
