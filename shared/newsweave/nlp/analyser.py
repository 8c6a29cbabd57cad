"""Analyses an article: its language, genre and names, and the sentences that a narrative may tell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from newsweave.nlp.analysis import Analysis, Name, Passage, Role
from newsweave.nlp.language import LANGUAGES, language_of
from newsweave.nlp.sentences import QUOTATION_MARKS, is_torn
from newsweave.nlp.tagger import Tagged, Tagger
from newsweave.schemas.article import Article, Genre
from newsweave.storage.vectors import Encode

READ_CHARACTERS = 16_000
MAX_PASSAGE_CHARACTERS = 700
OPENING_PASSAGES = 8
MAX_PASSAGES = 20
MAX_NAMES = 8
UNCUT_CHARACTERS = 120
_STOPS = ".!?。！？؟।"
# The encoder is multilingual, so these stand for every language.
PLAIN_RESPONSES = (
    "He denies the charges.",
    "The allegations were denied by her lawyer.",
    "She pleaded not guilty.",
    "They deny any wrongdoing.",
    "The government rejected the accusations as false.",
    "The company declined to comment.",
    "A spokesman did not respond to a request for comment.",
)
MIN_LIKENESS = 0.58
# What the tagger's own suspicion adds to the cosine.
TAGGERS_SHARE = 0.4
LIKE_A_RESPONSE = 0.65
MIN_NO_REPORT = 0.75
MIN_PARTIAL_CHECK = 0.9
MIN_DISCLOSED = 0.3
SOME_DISCLOSURE = 0.15
BRIEF_SENTENCES = 5


class Analyser:
    def __init__(self, tagger: Tagger, encode: Encode) -> None:
        self._tagger, self.encode = tagger, encode
        self._responses = encode(PLAIN_RESPONSES)

    def analyse(self, article: Article) -> Analysis:
        """Takes about half a second for a full article. Only text that readers may be shown is read."""
        article = article.for_readers()
        title, body = article.title, article.text
        language = language_of(f"{title}\n{body}", article.language)
        text = f"{title}\n{body[:READ_CHARACTERS]}"
        tagged = self._tagger.tag(text, language, len(title))
        if len(body) > READ_CHARACTERS:  # The last sentence is cut off.
            tagged = Tagged(tagged.genres, tagged.passages[:-1], tagged.spans[:-1])
        titles = [
            each for each, (start, _) in zip(tagged.passages, tagged.spans, strict=True) if start < len(title)
        ]
        titles = [each.model_copy(update={"text": title, "cuts": ()}) for each in titles]
        read = self._with_vectors([*titles, *_quotable(article, text, tagged)])
        kept = [*read[: len(titles)], *_worth_keeping(list(map(self._with_response, read[len(titles) :])))]
        return Analysis(
            language=language,
            # A title alone is too little to judge.
            genre=article.genre
            or (_genre(tagged, next(iter(titles), None), read[len(titles) :]) if body else "report"),
            opinion=tagged.genres.get("opinion", 0),
            title=kept[0] if titles else None,
            passages=tuple(kept[len(titles) :]),
            names=_main_names(kept),
        )

    def _with_vectors(self, passages: Sequence[Passage]) -> list[Passage]:
        vectors = self.encode([each.text for each in passages])
        return [
            each.model_copy(
                update={
                    "packed_vector": np.rint(127 * vector / np.abs(vector).max()).astype(np.int8).tobytes(),
                    "cuts": each.cuts if each.language in LANGUAGES else (),
                }
            )
            for each, vector in zip(passages, vectors, strict=True)
        ]

    def _with_response(self, passage: Passage) -> Passage:
        """A missed denial wrongs someone, so the sentence encoder gives a second opinion."""
        is_placed = passage.answers >= LIKE_A_RESPONSE or passage.chance("news", "claim") >= 0.5
        likeness = (self._responses @ passage.vector).max() + TAGGERS_SHARE * passage.answers
        if is_placed or likeness < MIN_LIKENESS:
            return passage
        roles = {role: round(chance * (1 - LIKE_A_RESPONSE), 3) for role, chance in passage.roles.items()}
        roles["response"] = roles.get("response", 0) + LIKE_A_RESPONSE
        return Passage(**passage.model_dump() | {"roles": roles})


def _genre(tagged: Tagged, title: Passage | None, told: Sequence[Passage]) -> Genre:
    """Most texts are reports, so another genre needs a clear case that the sentences bear out."""

    def has(*roles: Role, among: Sequence[Passage] = tagged.passages) -> bool:
        return any(each.chance(*roles) >= 0.5 for each in among)

    parts = has("claim", among=told) + has("verdict", among=told)
    if parts and tagged.genres["fact_check"] >= (0.5 if parts == 2 else MIN_PARTIAL_CHECK):
        return "fact_check"
    disclosure = max((each.chance("disclosure") for each in tagged.passages), default=0)
    is_brief = len(tagged.passages) < BRIEF_SENTENCES
    is_promotion = not is_brief or has("opinion") or disclosure >= SOME_DISCLOSURE
    possible = {
        "opinion": True,
        "satire": True,
        "advert": is_promotion,
        "press_release": is_promotion,
        "live_blog": not is_brief,
        # A report that is taken for no news loses its card.
        "not_news": not (has("news", "detail", "response", "verdict") or (title and title.teaser < 0.5)),
    }
    others = {genre: tagged.genres.get(genre, 0) for genre, is_possible in possible.items() if is_possible}
    best = max(others, key=others.__getitem__)
    # With a line that discloses it, the whole text need only cast doubt on a report.
    is_disclosed = disclosure >= SOME_DISCLOSURE and (disclosure >= 0.5 or best != "opinion")
    is_clear = sum(others.values()) >= (MIN_DISCLOSED if is_disclosed else MIN_NO_REPORT)
    return cast(Genre, best) if is_clear else "report"


def _quotable(article: Article, text: str, tagged: Tagged) -> Iterator[Passage]:
    """Torn from its quotation and its speaker, a claim would read as fact."""
    body_at = len(article.title) + 1 + len(article.text) - len(article.body)
    set_aside = [
        (body_at + each.start, body_at + each.end) for each in article.spans if each.kind != "list_item"
    ]
    inside, before = False, 0
    for passage, (start, end) in zip(tagged.passages, tagged.spans, strict=True):
        inside = inside and "\n" not in text[before:start]
        torn = is_torn(passage.text)
        is_own = start >= len(article.title) and not any(first <= start < last for first, last in set_aside)
        is_prose = 0 < len(passage.text) <= MAX_PASSAGE_CHARACTERS and passage.chance("boilerplate") < 0.5
        if is_own and is_prose and not (inside or torn):
            yield from _whole(passage, is_last=end == tagged.spans[-1][1])
        inside, before = inside != torn, end


def _whole(passage: Passage, is_last: bool) -> list[Passage]:
    """A teaser that a feed has cut off ends at its last whole clause. A short text may only lack its stop."""
    text = passage.text.rstrip(f"{QUOTATION_MARKS}'’)] ")
    is_cut = text.endswith(("...", "…"))
    if not is_cut and (
        text.endswith(tuple(_STOPS)) or (is_last and len(text) < UNCUT_CHARACTERS and text[-1:].isalnum())
    ):
        return [passage]
    forms = [each for each in passage.shortened()[:1] if passage.attribution is None]
    return [passage.ending_as(each) for each in forms]


def _worth_keeping(passages: Sequence[Passage]) -> list[Passage]:
    """The opening, and the best of the rest. A response or a verdict keeps the sentence that it answers."""
    answers = [each.answers for each in passages]

    def worth(at: int) -> float:
        own = passages[at].chance("news", "claim", "disclosure") + passages[at].chance("detail") / 2
        return (at < OPENING_PASSAGES) * 2 + max(own, 2 * max(answers[at : at + 2]))

    return [
        passages[at] for at in sorted(sorted(range(len(passages)), key=lambda at: -worth(at))[:MAX_PASSAGES])
    ]


def _main_names(passages: Sequence[Passage]) -> tuple[Name, ...]:
    """A surname counts towards the full name."""
    named = [name for each in passages for name in each.names]
    longest_first = sorted(dict.fromkeys(named), key=lambda name: -len(name.text))
    mentions = Counter(
        next(full for full in longest_first if full.text == name.text or _is_surname(name, full))
        for name in named
    )
    return tuple(name for name, _ in mentions.most_common(MAX_NAMES))


def _is_surname(name: Name, full: Name) -> bool:
    return full.kind == "person" and full.text.endswith(f" {name.text}")
