"""What must be told: a response with its accusation, a verdict with its claim, and both disputed figures."""

from newsweave.fusion.facts import disputes, repeats
from newsweave.fusion.focal import SAME_MOMENT
from newsweave.fusion.planning.coherence import is_clear, with_antecedents
from newsweave.fusion.planning.draft import Draft, is_short, passage_at
from newsweave.nlp.analysis import Passage
from newsweave.storage.entries import Entry

# To miss a denial is far worse than to tell a sentence too many.
MIN_ANSWER = 0.25
MIN_FURTHER_ANSWER = 0.6
SURE_ANSWER = 0.8
MAX_ANSWERS = 3
# Far into a long article, a response may answer something that the narrative does not tell.
NEAR_THE_LEAD = 6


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
    following = (passage_at(focal, lead.position + step) for step in (1, 2))
    origin = next((each for each in following if each and each.bare_claim < 0.5), None)
    if origin and max(origin.leans, origin.chance("claim", "detail")) >= 0.5 > origin.chance("scene"):
        draft.add(focal, [origin])


def add_answers(draft: Draft) -> None:
    """Responses and verdicts, from any source, the surest first."""
    offered = [(entry, passage) for entry in draft.sources for passage in entry.passages]
    told = [each for each in draft.facts if each.answers >= 0.5]
    for entry, passage in sorted(offered, key=lambda each: -each[1].answers):
        least = MIN_FURTHER_ANSWER if told else MIN_ANSWER
        if passage.answers < least or len(told) == MAX_ANSWERS:
            break
        is_echo = entry is not draft.focal and told and (passage.leans >= 0.5 or repeats(passage, told))
        if passage in told or is_echo or not _is_relevant(draft, entry, passage):
            continue
        group = with_antecedents(draft, entry, passage)
        if not told or draft.fits(group):
            draft.add(entry, group)
            draft.require(entry, passage)
            told.append(passage)


def add_verdict(draft: Draft) -> None:
    """A check works towards its verdict, so if none is sure, what follows the likeliest is told too."""
    focal = draft.focal
    others = [each for each in focal.passages if each not in draft.facts or each.answers >= 0.5]
    if draft.facts[draft.told[0]].frame != "claim":
        others = [each for each in others if not _judges_what_is_left_out(focal, each)]
    ranked = sorted(others, key=lambda each: -each.answers)
    verdicts = ranked[:1] + [each for each in ranked[1:2] if each.answers >= 0.5]
    if verdicts and verdicts[0].answers < SURE_ANSWER:
        verdicts += filter(None, (passage_at(focal, verdicts[0].position + step) for step in (1, 2)))
    for passage in verdicts:
        draft.require(focal, passage)


def add_disputes(draft: Draft) -> None:
    """Where reports of one moment give different figures, both are told, each under its outlet's name."""
    for fact in list(draft.facts.values()):
        rivals = (
            (entry, passage)
            for entry in draft.sources
            if entry is not fact.entry and abs(entry.published_at - fact.entry.published_at) < SAME_MOMENT
            for passage in entry.passages
            if entry not in draft.earlier
            and passage.chance("news") >= 0.5
            and disputes(passage, fact.passage)
        )
        if not fact.frame and fact.passage.chance("news") >= 0.5 and (rival := next(rivals, None)):
            draft.require(fact.entry, fact.passage, "disputed")
            draft.require(*rival, "disputed")


def is_claim(passage: Passage) -> bool:
    """One that is under check, and does not itself say so."""
    return passage.chance("claim") >= 0.3 and passage.bare_claim >= 0.15


def _judges_what_is_left_out(entry: Entry, passage: Passage) -> bool:
    """Without the block quotation before it, "this is false" would seem to refute something else."""
    follows_gap = passage is not entry.passages[0] and not passage_at(entry, passage.position - 1)
    return follows_gap and passage.chance("verdict") >= 0.5 and (passage.leans >= 0.5 or not passage.names)


def _is_relevant(draft: Draft, entry: Entry, answer: Passage) -> bool:
    """Whether it answers something that is told."""
    if _judges_what_is_left_out(entry, answer):
        return False
    if is_short(entry):
        return True
    if passage_at(entry, answer.position - 1) in draft.facts or answer is entry.passages[0]:
        return True
    opening = [draft.told[0], *filter(None, [draft.focal.title])]
    named = {word for each in opening for name in each.names for word in name.text.split()}
    by_name = any(name.text.split()[-1] in named for name in answer.names)
    if entry is draft.focal and answer.position - draft.told[0].position <= NEAR_THE_LEAD:
        return answer.answers >= 0.5
    # Of the rest, one that stands alone and names someone in the news.
    is_first = not any(each.answers >= 0.5 for each in draft.facts)
    stands_alone = answer.leans < 0.5 and (entry is draft.focal or is_clear(draft, entry, answer))
    return is_first and by_name and stands_alone and answer.answers >= MIN_FURTHER_ANSWER
