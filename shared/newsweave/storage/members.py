"""An article as its story knows it: without text or vectors, so that all of them fit in memory."""

from dataclasses import dataclass
from sys import intern

from newsweave.nlp.language import primary_language
from newsweave.storage.entries import Entry

MEMBERS_PER_STORY = 64


@dataclass(slots=True, eq=False)
class Member:
    """Any change to the article makes a new one. It is live from the first of its `span` to the second."""

    id: str
    story_id: str
    angle: int
    report: str
    source: str
    section: str
    published_at: float
    placed_at: float
    span: tuple[float, float]
    is_copy: bool
    is_stale: bool
    genre: str
    language: str
    declares_language: bool
    main_theme: str

    @classmethod
    def of(cls, entry: Entry) -> "Member":
        article = entry.article
        return cls(
            entry.id,
            entry.story_id,
            entry.angle,
            entry.report,
            intern((article.source or "").casefold()),
            intern((article.category or "").partition("/")[0]),
            entry.published_at,
            entry.placed_at,
            article.live_span,
            entry.is_copy,
            entry.is_stale,
            intern(entry.genre),
            intern(entry.language),
            primary_language(article.language) == entry.language,
            intern(entry.themes[0]) if entry.themes else "",
        )
