from collections.abc import Iterable

from newsweave.ranking.scoring import Scored


def best_of_each_story(scored: Iterable[Scored]) -> list[Scored]:
    """Best first. Ties go to the newer article."""
    best: dict[str, Scored] = {}
    for each in sorted(scored, key=lambda each: (each.score, each.entry.published_at), reverse=True):
        best.setdefault(each.entry.story_id, each)
    return list(best.values())


def page(ranked: list[Scored], limit: int, impersonal_share: float) -> list[Scored]:
    """A share of the cards ignores the reader's taste, so that big and new stories reach everyone."""
    personal = limit - int(limit * impersonal_share)
    rest = sorted(ranked[personal:], key=lambda each: -each.impersonal_score)
    return ranked[:personal] + sorted(rest[: limit - personal], key=lambda each: -each.score)
