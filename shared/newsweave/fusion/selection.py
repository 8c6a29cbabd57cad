"""Chooses which of the sources' sentences a narrative tells, and in what order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from newsweave.config.durations import DAY
from newsweave.fusion.conflicts import Statement, differ, overtakes
from newsweave.fusion.datelines import datelines
from newsweave.fusion.novelty import Facts, facts_in, facts_of
from newsweave.fusion.salience import Salience, closeness, tokens
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses
from newsweave.text.passages import Passage, has_own_voice
from newsweave.text.words import length_in_words, share_found

MIN_WORDS = 65
MAX_WORDS = 125
LEAD_CANDIDATES = 3
# Two openings of one day mostly tell the same thing in other words, so the second must differ more.
RETOLD_SHARE = 0.42
RETOLD_SHARE_WITH_MORE_TO_TELL = 0.25
# In units of `closeness`. The last puts a changed or disputed figure before any other sentence.
LATE_LEAD_COST = 0.06
NEW_SOURCE_BONUS = 0.01
CONFLICT_BONUS = 1.0


@dataclass(frozen=True)
class Pick:
    entry: Entry
    passage: Passage
    emphasis: float = 0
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
    known = known or Facts()
    salience = Salience(references)
    offered = [
        Pick(entry, passage, (emphasis or {}).get(passage.text, 0))
        for entry in references
        for passage in entry.passages
    ]
    standing, updates = _without_overtaken(offered)
    chosen = [_lead(references[0], standing, known, salience)]
    while True:
        said = facts_in(each.text for each in chosen) | known
        fitting = [pick for pick in standing if _may_follow(pick, chosen, said)]
        gains = _gains(fitting, chosen, salience, updates)
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or (_length(chosen) >= min_words and gains[best] <= 0):
            break
        chosen.append(best)
    # Each source's sentences stay together: the focal article's, then the others in the order of their days.
    sources = sorted(
        dict.fromkeys(each.entry for each in chosen),
        key=lambda entry: (entry is not references[0], entry.published_at // DAY),
    )
    chosen.sort(key=lambda each: (sources.index(each.entry), each.passage.place))
    lines = datelines([each.statement for each in chosen], updates & {each.statement for each in chosen})
    return [replace(each, dateline=line) for each, line in zip(chosen, lines, strict=True)]


def _without_overtaken(offered: Sequence[Pick]) -> tuple[list[Pick], set[Statement]]:
    """Drops old figures, keeping the rest of their sentence if it stands alone. Also gives the updates."""
    counted = [each.statement for each in offered if facts_of(each.text).figures and not each.passage.leans]
    standing, updates = [], set()
    for pick in offered:
        later = [each for each in counted if overtakes(each, pick.statement)]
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


def _lead(focal: Entry, standing: Sequence[Pick], known: Facts, salience: Salience) -> Pick:
    own = [each for each in standing if each.entry is focal and facts_of(each.text).adds_to(known)]
    clear = [each for each in own if not each.passage.leans and each.passage.needs <= known.stems]
    fallback = own[0] if own else Pick(focal, focal.passages[0])
    worths = {
        pick: gain - LATE_LEAD_COST * (rank + 5 * has_own_voice(pick.text))
        for rank, (pick, gain) in enumerate(_gains(clear[:LEAD_CANDIDATES], [], salience, set()).items())
    }
    return max(worths, key=worths.__getitem__, default=fallback)


def _may_follow(pick: Pick, chosen: Sequence[Pick], said: Facts) -> bool:
    passage, lead = pick.passage, chosen[0]
    own = [each for each in chosen if each.entry is pick.entry]
    if any(each.passage.place == passage.place for each in own) or has_own_voice(pick.text):
        return False
    if pick.entry is lead.entry and passage.place < lead.passage.place:
        return False
    is_of_another_day = abs(pick.entry.published_at - lead.entry.published_at) >= DAY
    is_opening = pick.entry.passages[0].place == passage.place
    facts, disputes = facts_of(pick.text), any(differ(pick.statement, each.statement) for each in chosen)
    if _length([*chosen, pick]) > MAX_WORDS or not facts.adds_to(said):
        return False
    if is_opening and not is_of_another_day and not disputes and _retells(pick, said):
        return False
    if any(each.passage.place == passage.place - 1 for each in own):
        return True
    # Without its opening, a detail from another day's report would seem to belong to this day's event.
    if is_of_another_day and not own and not is_opening:
        return disputes and not passage.leans
    before = [lead, *(each for each in own if each.passage.place < passage.place)]
    return not passage.leans and passage.needs <= facts_in(each.text for each in before).stems


def _retells(opening: Pick, said: Facts) -> bool:
    facts = facts_of(opening.text)
    shared = share_found(facts.stems, said.stems)
    if len(opening.entry.passages) > LEAD_CANDIDATES:
        return shared >= RETOLD_SHARE_WITH_MORE_TO_TELL
    return shared >= RETOLD_SHARE and facts.figures <= said.figures


def _gains(
    picks: Sequence[Pick], chosen: Sequence[Pick], salience: Salience, updates: set[Statement]
) -> dict[Pick, float]:
    """How much better each would make the narrative."""
    said = sum((tokens(each.text) for each in chosen), Counter[str]())
    coverage, length = salience.gain(said, Counter()), _length(chosen)
    return {
        pick: closeness(coverage + salience.gain(tokens(pick.text), said), length + _length([pick]))
        - closeness(coverage, length)
        + pick.emphasis
        + NEW_SOURCE_BONUS * all(each.entry is not pick.entry for each in chosen)
        + CONFLICT_BONUS
        * (pick.statement in updates or any(differ(pick.statement, each.statement) for each in chosen))
        for pick in picks
    }


def _length(picks: Sequence[Pick]) -> int:
    return sum(length_in_words(each.text) for each in picks)
