"""Plans a narrative: which facts it tells, in what order, and what must be told beside what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from newsweave.fusion.facts import confirms, disputes, is_new, repeats
from newsweave.fusion.focal import ANOTHER_DAY, SAME_MOMENT, best_report, lead_of
from newsweave.nlp.analysis import TOLD_AS_FACT, Passage
from newsweave.nlp.figures import numbers
from newsweave.nlp.words import length_in_words
from newsweave.storage.entries import Entry

ENOUGH_WORDS = 85
MAX_WORDS = 125
QUOTED_WORDS = 50
MIN_VALUE = 0.3
# To miss a denial is far worse than to tell a sentence too many.
MIN_ANSWER = 0.25
MAX_ANSWERS = 3
# In an article longer than this, a response may answer something that the narrative does not tell.
SHORT_ARTICLE = 12
MIN_RELEVANCE = 0.3
MAX_ANTECEDENTS = 2

# How a fact is introduced: as a claim under check, with its report's date, or with its outlet's name.
Frame = Literal["", "claim", "earlier", "disputed"]


@dataclass(frozen=True)
class Fact:
    """`also` holds the other sources that have it, each with its own sentence."""

    entry: Entry
    passage: Passage
    frame: Frame = ""
    must_tell: bool = False
    also: tuple[tuple[Entry, Passage], ...] = ()

    @property
    def text(self) -> str:
        return self.passage.text


@dataclass(frozen=True)
class Plan:
    """There are no facts while the focal article waits for its analysis, or if it has only a title."""

    focal: Entry
    references: Sequence[Entry]
    facts: Sequence[Fact]


def plan(
    references: Sequence[Entry],
    known: Sequence[Passage] = (),
    emphasis: Mapping[str, float] | None = None,
    enough_words: int = ENOUGH_WORDS,
) -> Plan:
    """`known` is what the reader has been told. `emphasis` adds to the value of sentences, by their text."""
    focal = best_report(references) if references[0].analysis else references[0]
    if not (lead := lead_of(focal, known) or lead_of(focal)):
        return Plan(focal, references, [])
    if focal.genre not in TOLD_AS_FACT:
        return Plan(focal, references, _quoted(focal, lead))
    draft = _Draft(focal, [each for each in references if each is not focal], known)
    draft.open(lead)
    draft.add_answers()
    draft.add_disputes()
    draft.fill(emphasis or {}, enough_words)
    return Plan(focal, references, draft.facts())


def is_plain_report(planned: Plan) -> bool:
    """Whether a model may head it with any of its facts: none is disputed, refuted, answered or overtaken."""
    is_own = planned.focal is planned.references[0] and planned.focal.genre == "report"
    doubtful = (
        each
        for each in planned.facts
        if each.frame or each.passage.chance("response", "verdict") >= MIN_ANSWER
    )
    return is_own and bool(planned.facts) and not any(doubtful)


def _quoted(focal: Entry, lead: Passage) -> list[Fact]:
    """An unbroken stretch, since it stands in quotation marks."""
    stretch = [lead]
    for passage in focal.passages[focal.passages.index(lead) + 1 :]:
        is_next = passage.position == stretch[-1].position + 1 and passage.chance("disclosure") < 0.5
        if not is_next or _words([*stretch, passage]) > QUOTED_WORDS:
            break
        stretch.append(passage)
    return [Fact(focal, each) for each in stretch]


class _Draft:
    def __init__(self, focal: Entry, others: Sequence[Entry], known: Sequence[Passage]) -> None:
        self._focal, self._others, self._known = focal, others, known
        # Beside a fact check, another report's sentence may be the very claim.
        self._sources = [focal] if focal.genre == "fact_check" else [focal, *others]
        self._chosen: dict[Passage, Fact] = {}

    def open(self, lead: Passage) -> None:
        """A check opens with its claim. A claim that reads as fact needs the sentence that says whose it is."""
        focal = self._focal
        claims = [each for each in focal.passages if each.chance("claim") >= 0.5]
        if focal.genre == "fact_check" and claims and lead.chance("news") < 0.5:
            lead = claims[0]
        elif focal.genre == "fact_check" and lead.chance("news", "verdict") < 0.5:
            lead = focal.passages[0]
        self._add(focal, [lead], must_tell=True)
        if lead.bare_claim >= 0.5:
            self._chosen[lead] = replace(self._chosen[lead], frame="claim")
            origin = (each for each in focal.passages if each.leans >= 0.5 > each.bare_claim)
            self._add(focal, [each for each in origin if each.position == lead.position + 1])

    def add_answers(self) -> None:
        """Responses and verdicts, from any source, the surest first."""
        answers = [
            (passage.chance("response", "verdict"), entry, passage)
            for entry in self._sources
            for passage in entry.passages
        ]
        answers.sort(key=lambda each: -each[0])
        told = [each for each in self._chosen if each.chance("response", "verdict") >= 0.5]
        for chance, entry, passage in answers:
            is_check = self._focal.genre == "fact_check"
            least = 0.5 if told else 0 if is_check else MIN_ANSWER
            if chance < least or len(told) == MAX_ANSWERS:
                break
            is_said = passage in told or (entry is not self._focal and repeats(passage, told))
            if is_said or not (is_check or self._is_relevant(entry, passage)):
                continue
            group = self._with_antecedents(entry, passage)
            if not told or self._fits(group):
                self._add(entry, group, must_tell=True)
                told.append(passage)

    def add_disputes(self) -> None:
        """Where reports of one moment give different figures, both are told, each under its outlet's name."""
        for fact in list(self._chosen.values()):
            rivals = (
                (entry, passage)
                for entry in self._sources
                if entry is not fact.entry and abs(entry.published_at - fact.entry.published_at) < SAME_MOMENT
                for passage in entry.passages
                if passage.leans < 0.5 and disputes(passage, fact.passage)
            )
            if (rival := next(rivals, None)) and not fact.frame and self._fits([rival[1]]):
                self._chosen[fact.passage] = replace(fact, frame="disputed", must_tell=True)
                self._chosen[rival[1]] = Fact(*rival, "disputed", must_tell=True)

    def fill(self, emphasis: Mapping[str, float], enough_words: int) -> None:
        """The most valuable sentence that adds something and can be understood, until there is enough."""
        offered = [
            (self._value(entry, passage) + emphasis.get(passage.text, 0), entry, passage)
            for entry in self._sources
            for passage in self._current(entry)
        ]
        offered = sorted((each for each in offered if each[0] >= MIN_VALUE), key=lambda each: -each[0])
        while _words(list(self._chosen)) < enough_words:
            groups = (
                (entry, self._with_answer(entry, each))
                for _, entry, each in offered
                if self._adds(entry, each)
            )
            if not (best := next(((entry, group) for entry, group in groups if self._fits(group)), None)):
                return
            self._add(*best)

    def facts(self) -> list[Fact]:
        """The lead, and then each source's sentences together, so that "he" keeps its meaning. Earlier days last."""
        lead = next(iter(self._chosen))
        entries = [
            each for each in self._sources if any(fact.entry is each for fact in self._chosen.values())
        ]
        entries.sort(
            key=lambda entry: (
                self._is_of_earlier_day(entry),
                -entry.published_at * self._is_of_earlier_day(entry),
            )
        )
        facts = sorted(
            self._chosen.values(),
            key=lambda fact: (
                fact.passage is not lead,
                entries.index(fact.entry),
                fact.passage.position < lead.position and fact.entry is self._focal,
                fact.passage.position,
            ),
        )
        return [
            replace(fact, frame=fact.frame or self._frame(fact, before), also=tuple(self._confirming(fact)))
            for fact, before in zip(facts, [None, *facts], strict=False)
        ]

    def _add(self, entry: Entry, group: Sequence[Passage], *, must_tell: bool = False) -> None:
        for passage in group:
            is_answer = passage.chance("response", "verdict") >= 0.5
            self._chosen.setdefault(passage, Fact(entry, passage, must_tell=is_answer))
        if must_tell:
            self._chosen[group[-1]] = replace(self._chosen[group[-1]], must_tell=True)

    def _fits(self, group: Sequence[Passage]) -> bool:
        return _words(list({*self._chosen, *group})) <= MAX_WORDS

    def _is_relevant(self, entry: Entry, answer: Passage) -> bool:
        if answer.position <= SHORT_ARTICLE:
            return True
        opening = [*self._chosen, *filter(None, [self._focal.title])]
        named = {word for each in opening for name in each.names for word in name.text.split()}
        by_name = any(name.text.split()[-1] in named for name in answer.names)
        return by_name and max(float(answer.vector @ each.vector) for each in opening) >= MIN_RELEVANCE

    def _with_antecedents(self, entry: Entry, passage: Passage) -> list[Passage]:
        """With what a reader needs first: the sentence that it leans on, or that brings in a person."""
        group = [passage]
        while len(group) <= MAX_ANTECEDENTS and group[0].leans >= 0.5:
            before = _at(entry, group[0].position - 1)
            if not before or before in self._chosen:
                break
            group.insert(0, before)
        introduction = self._missing_introduction(entry, group)
        return [introduction, *group] if introduction and introduction.leans < 0.5 else group

    def _missing_introduction(self, entry: Entry, group: Sequence[Passage]) -> Passage | None:
        """The untold sentence that gives the full name of someone whom the group calls by their surname."""
        told = " ".join(each.text for each in (*self._chosen, *group))
        surnames = [name.text for each in group for name in each.names if name.kind == "person"]
        introductions = (
            passage
            for passage in entry.passages
            if passage.position < group[0].position
            for name in passage.names
            if name.text not in told and name.text.endswith(tuple(f" {each}" for each in surnames))
        )
        return next(introductions, None)

    def _with_answer(self, entry: Entry, passage: Passage) -> list[Passage]:
        after = _at(entry, passage.position + 1)
        return [passage, after] if after and after.chance("response", "verdict") >= 0.5 else [passage]

    def _current(self, entry: Entry) -> Iterator[Passage]:
        """An earlier report's sentences, but for those that time has overtaken."""
        if self._focal.published_at - entry.published_at < SAME_MOMENT:
            yield from entry.passages
        elif self._is_of_earlier_day(entry):
            # A detail would seem to belong to this day's event, so only the opening is told.
            lead = lead_of(entry)
            yield from filter(None, [lead and (_without_figures(lead) if self._is_overtaken(lead) else lead)])
        else:
            yield from (each for each in entry.passages if not self._is_overtaken(each))

    def _is_overtaken(self, passage: Passage) -> bool:
        return passage.provisional >= 0.35 or any(disputes(passage, each) for each in self._focal.passages)

    def _value(self, entry: Entry, passage: Passage) -> float:
        value = passage.chance("news", "detail") + 0.3 * passage.chance("background")
        if entry is not self._focal:
            return 0.9 * value - 0.03 * passage.position
        # A card tells at least as much as its article's own opening.
        distance = passage.position - next(iter(self._chosen)).position
        return value + (0.25 if distance == 1 else 0) - 0.02 * abs(distance)

    def _adds(self, entry: Entry, passage: Passage) -> bool:
        told = list(self._chosen)
        if passage in self._chosen or max(passage.bare_claim, passage.chance("claim")) >= 0.5:
            return False
        if passage.leans >= 0.5 and _at(entry, passage.position - 1) not in self._chosen:
            return False
        if self._missing_introduction(entry, [passage]) or (self._known and not is_new(passage, self._known)):
            return False
        if any(disputes(passage, fact.passage) for fact in self._chosen.values() if fact.entry is not entry):
            return False
        # An author does not repeat themselves, but often returns to the same words.
        others = [fact.passage for fact in self._chosen.values() if fact.entry is not entry]
        if any(confirms(each, passage) for each in told):
            return False
        return self._is_of_earlier_day(entry) or not (others and repeats(passage, told))

    def _is_of_earlier_day(self, entry: Entry) -> bool:
        return bool(entry.published_at) and self._focal.published_at - entry.published_at >= ANOTHER_DAY

    def _frame(self, fact: Fact, before: Fact | None) -> Frame:
        if fact.passage.bare_claim >= 0.5 and fact.passage.chance("claim") >= 0.5:
            return "claim"
        is_first_of_its_report = before is not None and before.entry is not fact.entry
        return "earlier" if is_first_of_its_report and self._is_of_earlier_day(fact.entry) else ""

    def _confirming(self, fact: Fact) -> Iterator[tuple[Entry, Passage]]:
        for entry in (self._focal, *self._others):
            found = (each for each in entry.passages if confirms(each, fact.passage, entry.title))
            if entry is not fact.entry and fact.frame != "claim" and (passage := next(found, None)):
                yield entry, passage


def _at(entry: Entry, position: int) -> Passage | None:
    return next((each for each in entry.passages if each.position == position), None)


def _without_figures(passage: Passage) -> Passage | None:
    """What happened, without the toll that was known then."""
    whole = (cut for cut in passage.cuts if not numbers(passage.text[:cut], passage.language))
    if not passage.numbers or not (cut := max(whole, default=0)):
        return None
    return Passage(**passage.model_dump() | {"text": f"{passage.text[:cut]}.", "cuts": {}})


def _words(passages: Sequence[Passage]) -> int:
    return sum(length_in_words(each.text) for each in passages)
