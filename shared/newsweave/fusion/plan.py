"""Plans a narrative: which facts it tells, in what order, and with which sources. It needs no model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from newsweave.fusion.facts import confirms
from newsweave.fusion.focal import best_report, lead_of
from newsweave.fusion.planning import details, must_tell
from newsweave.fusion.planning.draft import Draft, Frame, words_in
from newsweave.fusion.planning.draft import Fact as Fact
from newsweave.nlp.analysis import TOLD_AS_FACT, Passage
from newsweave.storage.entries import Entry

ENOUGH_WORDS = 75
QUOTED_WORDS = 50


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
    draft = Draft(focal, [each for each in references if each is not focal])
    must_tell.add_lead(draft, lead)
    if focal.genre == "fact_check":
        must_tell.add_verdict(draft)
    else:
        must_tell.add_answers(draft)
    must_tell.add_disputes(draft)
    details.add_details(draft, known, emphasis or {}, enough_words)
    facts = _in_order(draft)
    return Plan(
        focal,
        references,
        [
            replace(fact, frame=_frame(draft, fact, before), also=tuple(_confirming(fact, references)))
            for fact, before in zip(facts, [None, *facts], strict=False)
        ],
    )


def is_plain_report(planned: Plan) -> bool:
    """Whether a model may head it with any of its facts: none is disputed, refuted, answered or overtaken."""
    is_own = planned.focal is planned.references[0] and planned.focal.genre == "report"
    doubtful = (each for each in planned.facts if each.frame or each.passage.answers >= must_tell.MIN_ANSWER)
    return is_own and bool(planned.facts) and not any(doubtful)


def _quoted(focal: Entry, lead: Passage) -> list[Fact]:
    """An unbroken stretch, since it stands in quotation marks."""
    stretch = [lead]
    for passage in focal.passages[focal.passages.index(lead) + 1 :]:
        is_next = passage.position == stretch[-1].position + 1 and passage.chance("disclosure") < 0.5
        if not is_next or words_in([*stretch, passage]) > QUOTED_WORDS:
            break
        stretch.append(passage)
    return [Fact(focal, each) for each in stretch]


def _in_order(draft: Draft) -> list[Fact]:
    """The lead, then each source's sentences together, so that "he" keeps its meaning. Background is last."""
    lead = draft.told[0]
    entries = [each for each in draft.sources if each not in draft.earlier]
    entries += sorted(draft.earlier, key=lambda entry: (-entry.published_at, entry.id))

    def place(fact: Fact) -> tuple[int, bool, int]:
        is_before_lead = fact.entry is draft.focal and fact.passage.position < lead.position
        return entries.index(fact.entry), is_before_lead, fact.passage.position

    return sorted(draft.facts.values(), key=place)


def _frame(draft: Draft, fact: Fact, before: Fact | None) -> Frame:
    if fact.frame or must_tell.is_claim(fact.passage):
        return fact.frame or "claim"
    is_first_of_its_report = before is not None and before.entry is not fact.entry
    return "earlier" if is_first_of_its_report and fact.entry in draft.earlier else ""


def _confirming(fact: Fact, references: Sequence[Entry]) -> Iterator[tuple[Entry, Passage]]:
    for entry in (each for each in references if each is not fact.entry and fact.frame != "claim"):
        found = (each for each in entry.passages if confirms(each, fact.passage, entry.title))
        if passage := next(found, None):
            yield entry, passage
