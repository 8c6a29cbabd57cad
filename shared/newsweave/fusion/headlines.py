"""A narrative's headline and its text for a notification, in the focal article's own words."""

from newsweave.schemas.narrative import SHORT_TEXT_CHARACTERS
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses
from newsweave.text.sentences import shorten

HEADLINE_CHARACTERS = 120
LONGEST_HEADLINE_CHARACTERS = 700


def headline(focal: Entry) -> str:
    """An untitled article gets its lead's main clause. A long headline is better than half of one."""
    if focal.article.title:
        return focal.article.title
    lead = focal.sentences[0]
    whole = lead.removesuffix(".") if lead[-2:-1].islower() or lead[-2:-1].isdigit() else lead
    forms = [whole, *main_clauses(lead)]
    fitting = next((form for form in forms if len(form) <= HEADLINE_CHARACTERS), forms[-1])
    return shorten(fitting, LONGEST_HEADLINE_CHARACTERS)


def short_text(lead: str, title: str, focal: Entry) -> str:
    """Never cut in mid-sentence, since the end may hold the "police said" or the "not"."""
    prefix = "Opinion: " if focal.article.opinion else ""
    forms = [lead, *(f"{clause}." for clause in main_clauses(lead)), title]
    pointer = f"A new report from {focal.article.source}" if focal.article.source else "A new report"
    return next(
        (prefix + form for form in forms if len(prefix + form) <= SHORT_TEXT_CHARACTERS),
        pointer[:SHORT_TEXT_CHARACTERS],
    )
