"""Remove the words that surround a story but are no part of it, so that they are never cited."""

import re

from newsweave.ingest.formats.structure import joined, paragraphs, part, stripped, without

READ_ON = (
    r"continue reading|keep reading|read (?:the )?(?:more|on|full (?:story|article|post)|rest)|full story"
    r"|leia mais|leer más|seguir leyendo|lire la suite|weiterlesen|continua a leggere|lees verder"
)
INVITATION = re.compile(rf"(?i)\W*(?:{READ_ON})(?: (?:here|at .{{1,60}}|on .{{1,60}}))?\W*")
TRAILING_INVITATION = re.compile(
    rf"(?i)(?:(?<=[.!?…\]”\"]) ?\[?(?:{READ_ON})\W{{0,6}}|(?<=[.…\]]) continue reading .{{1,200}}[→»]"
    rf"| (?=(?-i:[A-Z]))(?:{READ_ON}) ?(?:\.\.\.|[…»→]))$"
)
ELLIPSIS = re.compile(r"\[(?:…|\.\.\.)\]$")
FOOTER = re.compile(
    r"The post .{1,400} (?:appeared first|first appeared) on .{1,200}"
    r"|(?:submitted by .{1,80})?\[link\] \[(?:\d+ )?comments?\]|submitted by \S+(?: to \S+)?"
    r"|To read this article in full.{0,80}|Comments"
    r"|(?:Related|Read more|Read also|See also): .{1,200}|\W{1,3}"
)
ANY_LABEL = (
    r"(?:editor['’]?s?['’]? notes?|eds?\.? notes?|eds|attn\.? editors|notes? (?:to|for) editors"
    r"|corrections?|clarification)(?: ?\([^()\n]{1,40}\))?(?: ?:| [-–—]| ?(?:—|--))"
)
# A note that holds an embargo stays, for `embargoes` to read.
EMBARGO = r"embargoed|under embargo|embargo(?= ?:| until)"
EMBARGO_LEAD_IN = r" ?(?:(?:this|the following) \w+ is )?(?:strict(?:ly)? )?"
LABEL = rf"{ANY_LABEL}(?!{EMBARGO_LEAD_IN}(?:{EMBARGO}))"
CHANGES = (
    r"(?:corrects|correcting|refiles?|recasts|adds|updates (?:with|to|prices)|fixes|repeats|clarifies"
    r"|rewrites|has been (?:corrected|refiled))\b"
)
# A note in brackets ends with them, and may follow a dateline or a sentence. Any other takes its paragraph.
EDITORS_NOTE = re.compile(
    rf"(?im)(?:^|(?<=[-–—.] ))(?:\((?:{LABEL}|(?=(?-i:[A-Z]))"
    rf"(?:[^()\n]{{0,40}}\b(?:story|item|article),? )?{CHANGES})[^()]{{0,500}}\)|\[{LABEL}[^\[\]]{{0,500}}\])"
    rf"(?! ?(?-i:[a-z,])) ?|^[*(\[ ]{{0,4}}{LABEL}\s*.*"
)
# Looser forms, which are safe only at the head of a wire story or as a paragraph of their own.
DESK_NOTE = re.compile(
    rf"(?i)\((?:[^()]{{0,60}}\b)?{CHANGES}[^()]{{0,500}}\)(?! ?(?-i:[a-z,]))\s*"
    r"|\*{3}(?! ?(?:strictly |under )?embargo)[^*\n]{1,200}\*{3}\s*"
)
SIGN_OFF = re.compile(
    r"\s?\((?:Additional reporting|Reporting|Writing|Editing|Compiled) by [^()]{1,600}\)\s*$"
)
# It ends the story, so it must be an instruction, and not a quotation or the start of a sentence.
NOT_FOR_PUBLICATION = re.compile(
    r"(?im)^[^\w\"'“‘„«]{0,9}(?:the following (?:\w+ ){0,4}(?:is|are) not (?:intended )?for publication\b"
    r"|(?-i:NOT FOR PUBLICATION)|(?:the following \w+ )?not (?:intended )?for publication(?: or \w+)?"
    r"(?: (?:until|before) [^\n]{1,60})?(?:[^\w\n]{0,9}$| ?[:.)\]]| [-–—])"
    r"|[^\n]{0,40}nicht zur Veröffentlichung bestimmt\W{0,9}$|Notizblock\W{0,9}$)"
)
BYLINE = re.compile(r"By (?:(?:[A-Z][^\s\d]*|and|de|van|von) ){1,12}[A-Z][^\s\d]*\w\n\n")
HEADLINE_MARKS = re.compile(
    r"^(?:(?:CORRECTED|CORRECTION|REFILE|RPT|(?:UPDATE|WRAPUP) \d+)\s?[-:]\s?)+|\s?\*{3}[^*]{1,40}\*{3}$"
)


def feed_text(text: str) -> str:
    """A feed's text without its editors' notes and its invitations to click."""
    parts = paragraphs(without(EDITORS_NOTE, text))
    kept = [each for each in parts if not (INVITATION.fullmatch(each) or FOOTER.fullmatch(each))]
    if kept:
        last = without(TRAILING_INVITATION, kept[-1])
        kept[-1] = stripped(joined([without(ELLIPSIS, last), "…"], "") if ELLIPSIS.search(last) else last)
    return joined(kept)


def without_notes(text: str, title: str) -> str:
    """A wire story without its repeated headline, its byline, the desk's notes and the sign-off."""
    end = NOT_FOR_PUBLICATION.search(text)
    text = part(text, len(title) + 2 if text.startswith(f"{title}\n\n") else 0, end.start() if end else None)
    text = without(EDITORS_NOTE, text)
    start = len(text) - len(text.lstrip())
    while note := DESK_NOTE.match(text, start) or BYLINE.match(text, start):
        start = note.end()
    parts = (stripped(without(SIGN_OFF, each)) for each in paragraphs(part(text, start)))
    return joined([each for each in parts if each and not DESK_NOTE.fullmatch(each)])


def without_marks(title: str) -> str:
    return HEADLINE_MARKS.sub("", title)
