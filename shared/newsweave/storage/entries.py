"""An article together with all that the services have derived from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlalchemy import case, false, func, null, select

from newsweave.nlp.analysis import Analysis, Passage, text_digest
from newsweave.nlp.language import JUDGED_CHARACTERS, UNKNOWN, language_of
from newsweave.nlp.main_names import main_names
from newsweave.nlp.sentences import whole_sentences
from newsweave.nlp.terms import Terms, terms_of
from newsweave.schemas.article import Article, Genre
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.embedding import vectors
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.narratives import analyses
from newsweave.storage.tables.relations import copies, placements
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import Vectors, from_bytes, unit

SEMANTIC_WEIGHT = 0.7
OPENING_CHARACTERS = 600
COMPARED_CHARACTERS = 1_500
CITABLE_CHARACTERS = 6_000


def dual_level(semantic: Vectors, theme: Vectors) -> Vectors:
    """GNR equation 1, with constant attention weights."""
    return unit(SEMANTIC_WEIGHT * semantic + (1 - SEMANTIC_WEIGHT) * theme)


@dataclass(frozen=True, eq=False)
class Entry:
    article: Article
    revision: int
    themes: list[str]
    semantic: Vectors
    theme: Vectors
    story_id: str = ""
    angle: int = 0
    placed_at: float = 0.0
    # Syndicated copies share it.
    report: str = ""
    # Known once this revision is placed.
    packed_terms: bytes | None = None
    # It repeats an article that came before it, and whether that one has since taken the text back.
    is_copy: bool = False
    is_stale: bool = False
    # Known once this text is analysed.
    found_genre: Genre | None = None
    packed_analysis: str | None = None
    # The paths of all the topics that it is likely to be on, which mutes go by.
    topics: frozenset[str] = field(default=frozenset(), kw_only=True)

    @cached_property
    def id(self) -> str:
        return self.article.id

    @cached_property
    def for_readers(self) -> Article:
        """All that may be told, quoted or given to a writer: the article without its paid text."""
        return self.article.for_readers()

    @cached_property
    def published_at(self) -> float:
        return self.article.published_at.timestamp() if self.article.published_at else 0.0

    @cached_property
    def terms(self) -> Terms:
        if self.packed_terms:
            return Terms.unpacked(self.packed_terms)
        return terms_of(self.article.opening(COMPARED_CHARACTERS), self.language)

    @property
    def is_foreign(self) -> bool:
        """To the default encoder, which knows English."""
        return self.language not in ("en", UNKNOWN)

    @cached_property
    def sentences(self) -> list[str]:
        """What claims are checked against; for a bare headline, the headline."""
        found = whole_sentences(self.for_readers.text, CITABLE_CHARACTERS, self.language)
        return found or [self.for_readers.title or self.for_readers.text[:OPENING_CHARACTERS]]

    @cached_property
    def lead(self) -> str:
        return self.sentences[0]

    @cached_property
    def analysis(self) -> Analysis | None:
        return Analysis.model_validate_json(self.packed_analysis) if self.packed_analysis else None

    @cached_property
    def passages(self) -> Sequence[Passage]:
        """What a narrative may tell. There are none until the article is analysed."""
        return self.analysis.passages if self.analysis else ()

    @property
    def title(self) -> Passage | None:
        return self.analysis.title if self.analysis else None

    @property
    def genre(self) -> Genre:
        """The publisher's word wins."""
        return self.article.genre or self.found_genre or "report"

    @cached_property
    def language(self) -> str:
        return language_of(self.article.opening(JUDGED_CHARACTERS), self.article.language)

    @cached_property
    def shown_themes(self) -> list[str]:
        """Its topics, and its main names once it is analysed."""
        names = main_names(self.analysis) if self.analysis else []
        return list(dict.fromkeys([*self.themes, *names]))

    def analysed(self, analysis: Analysis) -> "Entry":
        return replace(self, found_genre=analysis.genre, packed_analysis=analysis.model_dump_json())


_USABLE = select(articles.c.id, articles.c.revision, articles.c.document).where(
    among(articles.c.id, "ids"), articles.c.status == "usable"
)
_ARTICLES = Prepared(_USABLE)
_ORIGINAL = articles.alias("original")
_IS_STALE = case(
    (_ORIGINAL.c.status == "usable", _ORIGINAL.c.revision != copies.c.original_revision),
    (_ORIGINAL.c.status != "retired", copies.c.falls_with_original),
    else_=false(),
)
_DERIVED = (
    _USABLE.add_columns(
        themes.c.themes,
        themes.c.topics,
        vectors.c.semantic,
        vectors.c.theme,
        placements.c.story_id,
        placements.c.angle,
        placements.c.placed_at,
        placements.c.report,
        case((placements.c.revision == articles.c.revision, placements.c.terms)),
        func.coalesce(copies.c.is_copy, false()),
        _IS_STALE,
    )
    .join(themes, themes.c.article_id == articles.c.id)
    .join(vectors, vectors.c.article_id == articles.c.id)
    .outerjoin(placements, (placements.c.article_id == articles.c.id) & ~placements.c.withdrawn)
    .outerjoin(copies, copies.c.article_id == articles.c.id)
    .outerjoin(_ORIGINAL, _ORIGINAL.c.id == copies.c.original_id)
    .outerjoin(analyses, analyses.c.article_id == articles.c.id)
    .add_columns(analyses.c.digest, analyses.c.genre)
)
_ENTRIES = Prepared(_DERIVED.add_columns(analyses.c.document))
_ENTRIES_WITHOUT_PASSAGES = Prepared(_DERIVED.add_columns(null()))


def load_articles(tx: Transaction, revisions: Mapping[str, int]) -> tuple[list[Article], set[str]]:
    """The articles that are still at the given revisions, and the ids of those now withdrawn.

    One that has moved on is in neither, since its later revision has an event of its own.
    """
    rows = {article_id: stored for article_id, *stored in tx.run(_ARTICLES, ids=revisions)}
    current = [
        rows[each][1] for each, revision in revisions.items() if each in rows and rows[each][0] == revision
    ]
    return list(map(Article.model_validate_json, current)), revisions.keys() - rows.keys()


def load_article(tx: Transaction, article_id: str) -> Article | None:
    found = [Article.model_validate_json(document) for *_, document in tx.run(_ARTICLES, ids=[article_id])]
    return found[0] if found else None


def load_entries(tx: Transaction, ids: Collection[str], *, passages: bool = True) -> dict[str, Entry]:
    """Those articles that are embedded and not withdrawn. One not yet in a story has no `story_id`."""
    found = {}
    for row in tx.run(_ENTRIES if passages else _ENTRIES_WITHOUT_PASSAGES, ids=ids):
        (
            article_id,
            revision,
            document,
            phrases,
            topics,
            semantic,
            theme,
            *placement,
            digest,
            genre,
            analysis,
        ) = row
        article = Article.model_validate_json(document)
        is_analysed = genre is not None and digest == text_digest(article)
        found[article_id] = Entry(
            article,
            revision,
            phrases,
            from_bytes(semantic),
            from_bytes(theme),
            *(placement if placement[0] else ()),
            **({"found_genre": genre, "packed_analysis": analysis} if is_analysed else {}),
            topics=frozenset((topics or "").split()),
        )
    return found
