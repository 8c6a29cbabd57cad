"""Chooses which of the sources' sentences a narrative tells, and in what order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from newsweave.config.durations import DAY
from newsweave.fusion.conflicts import Statement, differ, overtakes
from newsweave.fusion.datelines import datelines
from newsweave.fusion.novelty import Facts, facts_in, facts_of
from newsweave.fusion.salience import Salience
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses
from newsweave.text.passages import OPENING_PASSAGES, Passage, best_opening
from newsweave.text.words import length_in_words, share_found

MIN_WORDS = 45
MAX_WORDS = 125
# Another outlet's report of the same day mostly tells the same things in other words, so it must differ
# more. Where it has more than a few sentences to offer, its opening must differ still more.
RETOLD_SHARE = 0.5
RETOLD_OPENING_SHARE = 0.25
FEW_PASSAGES = 3
# "It was wide-ranging." A sentence this short is told only for a figure.
FILLER_WORDS = 7
# In units of expected F1. The last puts a changed or disputed figure before any other sentence.
NEW_SOURCE_BONUS = 0.01
CONFLICT_BONUS = 1.0


@dataclass(frozen=True)
class Pick:
    entry: Entry
    passage: Passage
    dateline: str = ""

    @property
    def text(self) -> str:
        return self.passage.text

    @property
    def statement(self) -> Statement:
        return self.entry, self.text


def select(
    references: Sequence[Entry],
    known: Facts | None = None,
    emphasis: Mapping[str, float] | None = None,
    min_words: int = MIN_WORDS,
) -> list[Pick]:
    """`known` is what the reader has been told. `emphasis` adds to the worth of sentences, by their text."""
    focal, known = references[0], known or Facts()
    offered = [Pick(entry, passage) for entry in references for passage in entry.passages]
    standing, updates = _without_overtaken(offered)
    if not any(pick.entry is focal for pick in standing):
        standing.insert(0, offered[0])
    chosen = _choose(standing, updates, known, emphasis or {}, min_words) if len(standing) > 1 else standing
    # Each source's sentences stay together: the focal article's, then the others in the order of their days.
    sources = sorted(
        dict.fromkeys(each.entry for each in chosen),
        key=lambda entry: (entry is not focal, entry.published_at // DAY),
    )
    chosen.sort(key=lambda each: (sources.index(each.entry), each.passage.place))
    lines = datelines([each.statement for each in chosen], updates)
    return [Pick(each.entry, each.passage, line) for each, line in zip(chosen, lines, strict=True)]


def _without_overtaken(offered: Sequence[Pick]) -> tuple[list[Pick], set[Statement]]:
    """Drops old figures, keeping the rest of their sentence if it stands alone. Also gives the updates."""
    earliest = min(pick.entry.published_at for pick in offered)
    counted = [
        pick.statement
        for pick in offered
        if pick.entry.published_at > earliest and not pick.passage.leans and facts_of(pick.text).figures
    ]
    standing, updates = [], set()
    for pick in offered:
        has_figures = counted and facts_of(pick.text).figures
        later = [each for each in counted if overtakes(each, pick.statement)] if has_figures else []
        if not later:
            standing.append(pick)
            continue
        updates.update(later)
        clauses = main_clauses(pick.text) if pick.entry.article.use == "rewrite" else []
        for clause in clauses:
            if not any(differ(each, (pick.entry, clause)) for each in later):
                standing.append(replace(pick, passage=replace(pick.passage, text=f"{clause}.")))
                break
    return standing, updates


def _choose(
    picks: Sequence[Pick],
    updates: set[Statement],
    known: Facts,
    emphasis: Mapping[str, float],
    min_words: int,
) -> list[Pick]:
    """The lead, then the best sentence that may follow, for as long as one makes the narrative better."""
    salience = Salience([(pick.entry, pick.passage.place, pick.text) for pick in picks])
    extra = [emphasis.get(pick.text, 0) for pick in picks]
    conflicting = {at for at, pick in enumerate(picks) if pick.statement in updates}
    best: int | None = _lead(picks, known)
    chosen: list[Pick] = []
    left, said = set(range(len(picks))), known
    while best is not None:
        pick = picks[best]
        chosen.append(pick)
        left.remove(best)
        salience.tell(best)
        said |= facts_of(pick.text)
        if facts_of(pick.text).figures:
            conflicting.update(at for at in left if differ(pick.statement, picks[at].statement))
        cited, length = {each.entry for each in chosen}, sum(length_in_words(each.text) for each in chosen)
        gains = (salience.gains() + extra).tolist()
        for at in left:
            gains[at] += NEW_SOURCE_BONUS * (picks[at].entry not in cited) + CONFLICT_BONUS * (
                at in conflicting
            )
        best = next(
            (
                at
                for at in sorted(left, key=lambda at: (-gains[at], at))
                if gains[at] > 0 or length < min_words or _is_next_step(picks[at], chosen)
                if length + length_in_words(picks[at].text) <= MAX_WORDS
                if _is_news(picks[at], chosen, said, at in conflicting)
                if _is_clear(picks[at], chosen, at in conflicting)
            ),
            None,
        )
    return chosen


def _lead(picks: Sequence[Pick], known: Facts) -> int:
    focal = picks[0].entry
    news = (at for at, pick in enumerate(picks) if pick.entry is focal and facts_of(pick.text).adds_to(known))
    own = list(islice(news, OPENING_PASSAGES))
    return own[best_opening([picks[at].passage for at in own], known.stems)] if own else 0


def _is_next_step(pick: Pick, chosen: Sequence[Pick]) -> bool:
    """Another day's report is a step of the story, however few of its words the others echo."""
    return _is_of_another_day(pick, chosen) and all(each.entry is not pick.entry for each in chosen)


def _is_news(pick: Pick, chosen: Sequence[Pick], said: Facts, is_conflicting: bool) -> bool:
    facts = facts_of(pick.text)
    if pick.passage.has_own_voice or not facts.adds_to(said):
        return False
    has_new_figure = not facts.figures <= said.figures
    if length_in_words(pick.text) <= FILLER_WORDS and not has_new_figure:
        return False
    if is_conflicting or pick.entry is chosen[0].entry or _is_of_another_day(pick, chosen):
        return True
    shared = share_found(facts.stems, said.stems)
    if len(pick.entry.passages) <= FEW_PASSAGES:
        return shared < RETOLD_SHARE or has_new_figure
    return shared < (RETOLD_OPENING_SHARE if _is_opening(pick) else RETOLD_SHARE)


def _is_clear(pick: Pick, chosen: Sequence[Pick], is_conflicting: bool) -> bool:
    """Whether a reader will know who and what it speaks of."""
    passage, lead = pick.passage, chosen[0]
    own = [each for each in chosen if each.entry is pick.entry]
    if pick.entry is lead.entry and passage.place < lead.passage.place:
        return False
    if passage.leans and all(each.passage.place != passage.place - 1 for each in own):
        return False
    # Without its opening, a detail from another day's report would seem to belong to this day's event.
    if not own and not is_conflicting and not _is_opening(pick) and _is_of_another_day(pick, chosen):
        return False
    before = [lead, *(each for each in own if each.passage.place < passage.place)]
    return not passage.needs or passage.needs <= facts_in(each.text for each in before).stems


def _is_opening(pick: Pick) -> bool:
    return pick.passage.place == pick.entry.passages[0].place


def _is_of_another_day(pick: Pick, chosen: Sequence[Pick]) -> bool:
    return abs(pick.entry.published_at - chosen[0].entry.published_at) >= DAY
