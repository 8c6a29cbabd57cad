"""Tells a plan in its sources' own sentences, quickly enough for a request."""

from newsweave.fusion.phrases import phrases_in
from newsweave.fusion.plan import Fact, Plan
from newsweave.fusion.titles import headline
from newsweave.nlp.analysis import TOLD_AS_FACT
from newsweave.nlp.dates import written_date
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry


def extracts(plan: Plan) -> list[Sentence]:
    """One for each fact. What is not told as fact is one attributed quotation."""
    focal, phrases = plan.focal, phrases_in(plan.focal.language)
    if focal.genre in TOLD_AS_FACT and plan.facts:
        return [extract(fact, plan) for fact in plan.facts]
    own = text = " ".join(fact.text for fact in plan.facts) or headline(focal)
    if focal.genre != "report":
        form = phrases.attributed if focal.article.source else phrases.labelled
        quoted = phrases.quoted.format(text=own)
        text = form.format(label=phrases.labels[focal.genre], source=focal.article.source, text=quoted)
    return [cited(text, {focal: own})]


def extract(fact: Fact, plan: Plan) -> Sentence:
    language, article = plan.focal.language, fact.entry.article
    phrases, text = phrases_in(language), fact.text
    if fact.frame == "claim":
        text = phrases.claim.format(text=phrases.quoted.format(text=text))
    elif fact.frame == "earlier" and article.published_at:
        text = phrases.earlier.format(date=written_date(article.published_at, language), text=text)
    elif fact.frame == "disputed":
        unnamed = phrases.unnamed[fact.entry is not plan.focal]
        text = phrases.disputed.format(source=article.source or unnamed, text=text)
    return cited(text, {fact.entry: fact.text} | {entry: passage.text for entry, passage in fact.also})


def cited(text: str, evidence: dict[Entry, str]) -> Sentence:
    """`evidence` holds each source's own words, the main source's first."""
    main = next(iter(evidence)).article
    return Sentence(
        text=text,
        sources=[entry.id for entry in evidence],
        outlet=main.source,
        published_at=main.published_at,
        passages={entry.id: words for entry, words in evidence.items() if words != text},
    )
