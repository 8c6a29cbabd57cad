"""What must be told: a response with its accusation, a verdict with its claim, and both disputed figures."""

from newsweave.fusion.facts import disputes, repeats
from newsweave.fusion.focal import SAME_MOMENT
from newsweave.fusion.planning.coherence import with_antecedents
from newsweave.fusion.planning.draft import Draft, passage_at
from newsweave.nlp.analysis import Passage
from newsweave.storage.entries import Entry

# To miss a denial is far worse than to tell a sentence too many.
MIN_ANSWER = 0.25
MIN_FURTHER_ANSWER = 0.6
MAX_ANSWERS = 3
# Further into an article, a response may answer something that the narrative does not tell.
NEAR_THE_LEAD = 12
MIN_RELEVANCE = 0.3


def add_lead(draft: Draft, lead: Passage) -> None:
    """A check opens with its claim, which is followed by the sentence that says whose it is."""
    focal = draft.focal
    if focal.genre == "fact_check" and lead.chance("news") < 0.5:
        claims = (each for each in focal.passages if each.chance("claim") >= 0.5)
        lead = next(claims, lead if lead.chance("verdict") >= 0.5 else focal.passages[0])
    is_checked = focal.genre == "fact_check" or any(each.chance("verdict") >= 0.5 for each in focal.passages)
    if lead.bare_claim < 0.5 and not (is_checked and is_claim(lead)):
        draft.require(focal, lead)
        return
    draft.require(focal, lead, "claim")
    if (origin := passage_at(focal, lead.position + 1)) and origin.leans >= 0.5 > origin.bare_claim:
        draft.add(focal, [origin])


def add_answers(draft: Draft) -> None:
    """Responses and verdicts, from any source, the surest first."""
    offered = [(entry, passage) for entry in draft.sources for passage in entry.passages]
    told = [each for each in draft.facts if each.answers >= 0.5]
    is_check = draft.focal.genre == "fact_check"
    for entry, passage in sorted(offered, key=lambda each: -each[1].answers):
        least = MIN_FURTHER_ANSWER if told else 0 if is_check else MIN_ANSWER
        if passage.answers < least or len(told) == MAX_ANSWERS:
            break
        is_echo = entry is not draft.focal and told and (passage.leans >= 0.5 or repeats(passage, told))
        if passage in told or is_echo or not (is_check or _is_relevant(draft, entry, passage)):
            continue
        group = with_antecedents(draft, entry, passage)
        if not told or draft.fits(group):
            draft.add(entry, group)
            draft.require(entry, passage)
            told.append(passage)


def add_disputes(draft: Draft) -> None:
    """Where reports of one moment give different figures, both are told, each under its outlet's name."""
    for fact in list(draft.facts.values()):
        rivals = (
            (entry, passage)
            for entry in draft.sources
            if entry is not fact.entry and abs(entry.published_at - fact.entry.published_at) < SAME_MOMENT
            for passage in entry.passages
            if entry not in draft.earlier and passage.leans < 0.5 and disputes(passage, fact.passage)
        )
        if not fact.frame and (rival := next(rivals, None)):
            draft.require(fact.entry, fact.passage, "disputed")
            draft.require(*rival, "disputed")


def is_claim(passage: Passage) -> bool:
    """One that is under check, and does not itself say so."""
    return passage.chance("claim") >= 0.3 and passage.bare_claim >= 0.15


def _is_relevant(draft: Draft, entry: Entry, answer: Passage) -> bool:
    """Whether it answers something that is told. A verdict on a quotation that was left out does not."""
    follows_gap = answer is not entry.passages[0] and not passage_at(entry, answer.position - 1)
    if follows_gap and answer.chance("verdict") >= 0.5 and not answer.names:
        return False
    if answer.position <= NEAR_THE_LEAD:
        return True
    if answer.answers < MIN_FURTHER_ANSWER or answer.leans >= 0.5:
        return False
    opening = [*draft.facts, *filter(None, [draft.focal.title])]
    named = {word for each in opening for name in each.names for word in name.text.split()}
    by_name = any(name.text.split()[-1] in named for name in answer.names)
    return by_name and max(float(answer.vector @ each.vector) for each in opening) >= MIN_RELEVANCE
