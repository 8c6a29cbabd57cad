"""A narrative's headline and push text. Neither states as fact what its source only reports or refutes."""

from collections.abc import Iterator

from newsweave.fusion.facts import confirms
from newsweave.fusion.focal import SAME_MOMENT, lead_of
from newsweave.fusion.phrases import phrases_in
from newsweave.fusion.plan import Plan
from newsweave.fusion.planning.must_tell import MIN_ANSWER, MIN_FURTHER_ANSWER, SURE_ANSWER
from newsweave.nlp.analysis import TOLD_AS_FACT, Passage
from newsweave.nlp.sentences import shorten
from newsweave.nlp.words import length_in_words
from newsweave.schemas.narrative import SHORT_TEXT_CHARACTERS, Sentence
from newsweave.storage.entries import Entry

HEADLINE_CHARACTERS = 130
# An earlier cut tends to lose the place or the cause.
TOLERATED_CHARACTERS = 160
MIN_HEADLINE_WORDS = 7
# A publisher's title gives way only when there is little doubt.
MIN_TEASER = 0.7
MIN_BARE_CLAIM = 0.5
# Told whole, an untitled brief cannot mislead by omission.
BRIEF_CHARACTERS = 400
POINTER_NAMES = 3


def headline(entry: Entry) -> str:
    """The article's own title, or the start of its lead. It names the article in citations and reasons."""
    if entry.for_readers.title:
        return entry.for_readers.title
    phrases = phrases_in(entry.language)
    if not (lead := lead_of(entry)):
        if len(text := entry.for_readers.text) <= BRIEF_CHARACTERS:
            return " ".join(text.split()) or pointer(entry)
        return pointer(entry)
    if entry.genre == "fact_check":
        claim = next((each for each in entry.passages if each.chance("claim") >= 0.5), lead)
        return _as_checked(claim, _as_headline(claim))
    if lead.bare_claim >= MIN_BARE_CLAIM:
        return phrases.claim.format(text=phrases.quoted.format(text=_as_headline(lead)))
    return _as_headline(lead)


def pointer(entry: Entry) -> str:
    """Says who and where, and nothing of what happened."""
    phrases, source = phrases_in(entry.language), entry.article.source
    line = phrases.pointer.format(source=source) if source else phrases.unsigned_pointer
    names = ", ".join(name.text for name in entry.analysis.names[:POINTER_NAMES]) if entry.analysis else ""
    return phrases.labelled.format(label=line, text=names) if names else line


def narrative_headline(plan: Plan) -> tuple[str, Entry]:
    """With the article that it comes from."""
    focal, title = plan.focal, plan.focal.title
    phrases, own = phrases_in(focal.language), headline(focal)
    if focal.genre == "fact_check" and title:
        return _as_checked(title, own), focal
    if focal.genre != "report":
        return _labelled(own, focal), focal
    if not (title and plan.facts) or _is_plain(title):
        return own, focal
    lead = plan.facts[0]
    for other in (each for each in plan.references if focal.published_at - each.published_at < SAME_MOMENT):
        if (its := other.title) and _is_plain(its) and confirms(lead.passage, its):
            return its.text, other
    if not lead.frame and len(line := _as_headline(lead.passage)) <= HEADLINE_CHARACTERS:
        return line, focal
    is_claim = title.bare_claim >= MIN_BARE_CLAIM
    return (phrases.claim.format(text=phrases.quoted.format(text=own)) if is_claim else own), focal


def push_text(plan: Plan, sentences: list[Sentence], title: str) -> str:
    """Never cut where the end may hold the "police said" or the "not"."""
    forms = (*_push_forms(plan, sentences), title, *_other_leads(plan), pointer(plan.focal))
    return next(
        (each for each in forms if len(each) <= SHORT_TEXT_CHARACTERS),
        shorten(forms[-1], SHORT_TEXT_CHARACTERS - 1),
    )


def _push_forms(plan: Plan, sentences: list[Sentence]) -> Iterator[str]:
    if not plan.facts or plan.focal.genre not in TOLD_AS_FACT:
        return
    lead = plan.facts[0]
    answers = {fact.passage: each.text for fact, each in zip(plan.facts[1:], sentences[1:], strict=True)}
    best = max(answers, key=lambda each: each.answers, default=None)
    is_next = bool(best and best.position == lead.passage.position + 1)
    least = SURE_ANSWER if plan.focal.genre == "fact_check" else MIN_ANSWER if is_next else MIN_FURTHER_ANSWER
    if best and best.answers >= least and (is_next or best.leans < 0.5):
        yield f"{sentences[0].text} {answers[best]}"
    is_refuted = any(each.chance("verdict") >= 0.5 for each in answers)
    # A lock screen may cut off the "prosecutors said" that ends an accusation.
    is_accusation = bool(best and best.answers >= 0.5 and lead.passage.attribution and plan.focal.title)
    if plan.focal.genre == "report" and lead.frame != "claim" and not (is_refuted or is_accusation):
        yield sentences[0].text
        # An editor's title is safer than a cut.
        if not (lead.frame or (plan.focal.title and _is_plain(plan.focal.title))):
            yield from (lead.passage.ending_as(each).text for each in _shortened(lead.passage))


def _other_leads(plan: Plan) -> list[str]:
    """Other sources' words for the lead, where it needs nothing beside it."""
    if not plan.facts or any(fact.frame or fact.must_tell for fact in plan.facts[1:]) or plan.facts[0].frame:
        return []
    return [each.text for _, each in plan.facts[0].also if max(each.leans, each.bare_claim) < 0.5]


def _is_plain(title: Passage) -> bool:
    return title.teaser < MIN_TEASER and title.bare_claim < MIN_BARE_CLAIM


def _shortened(passage: Passage) -> list[str]:
    return [each for each in passage.shortened() if length_in_words(each) >= MIN_HEADLINE_WORDS]


def _as_headline(passage: Passage) -> str:
    """A long headline is better than a misleading one."""
    text = passage.text
    whole = text if text[-2:-1].isupper() else text.removesuffix(".")  # As in "U.S."
    forms = [whole, *_shortened(passage)]
    fitting = [each for each in forms if len(each) <= TOLERATED_CHARACTERS]
    return fitting[0] if fitting else min(forms, key=len)


def _as_checked(passage: Passage, line: str) -> str:
    phrases = phrases_in(passage.language)
    label = phrases.labels["fact_check"]
    if passage.bare_claim >= MIN_BARE_CLAIM and not _has_label(line, label):
        return phrases.checked_claim.format(text=phrases.quoted.format(text=line))
    return line if _has_label(line, label) else phrases.labelled.format(label=label, text=line)


def _labelled(line: str, entry: Entry) -> str:
    phrases = phrases_in(entry.language)
    label = phrases.labels[entry.genre]
    return line if _has_label(line, label) else phrases.labelled.format(label=label, text=line)


def _has_label(line: str, label: str) -> bool:
    return line.casefold().replace("-", " ").startswith(label.casefold())
