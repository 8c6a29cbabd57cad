"""Remove the words that surround a story but are no part of it, so that they are never cited."""

import re

READ_ON = (
    r"continue reading|keep reading|read (?:the )?(?:more|on|full (?:story|article|post)|rest)|full story"
    r"|leia mais|leer más|seguir leyendo|lire la suite|weiterlesen|continua a leggere|lees verder"
)
INVITATION = re.compile(rf"(?i)\W*(?:{READ_ON})(?: (?:here|at .{{1,60}}|on .{{1,60}}))?\W*")
TRAILING_INVITATION = re.compile(
    rf"(?i)(?:(?<=[.!?…\]”\"]) ?\[?(?:{READ_ON})\W{{0,6}}|(?<=[.…\]]) continue reading .{{1,200}}[→»]"
    rf"| (?:{READ_ON}) ?(?:\.\.\.|[…»→]))$"
)
FOOTER = re.compile(
    r"The post .{1,400} (?:appeared first|first appeared) on .{1,200}"
    r"|(?:submitted by .{1,80})?\[link\] \[(?:\d+ )?comments?\]|submitted by \S+(?: to \S+)?"
    r"|To read this article in full.{0,80}|Comments"
    r"|(?:Related|Read more|Read also|See also): .{1,200}|\W{1,3}"
)
EDITORS_NOTE = re.compile(
    r"(?i)\((?:[^()]{0,60}\b)?(?:corrects|correcting|refiles?|recasts|adds|updates (?:with|to|prices)|fixes"
    r"|repeats|clarifies|rewrites|has been (?:corrected|refiled))\b[^()]{0,500}\)\s*"
    r"|\*{3}[^*\n]{1,200}\*{3}\s*|(?:eds|attn editors|notes? to editors)\s?:[^\n]*\s*"
)
SIGN_OFF = re.compile(
    r"\s?\((?:Additional reporting|Reporting|Writing|Editing|Compiled) by [^()]{1,600}\)\s*$"
)
NOT_FOR_PUBLICATION = re.compile(
    r"(?im)^\W{0,9}(?:(?:the following [^\n]{0,40})?not (?:intended )?for publication\b"
    r"|[^\n]{0,40}nicht zur Veröffentlichung bestimmt\W{0,9}$|Notizblock\W{0,9}$)"
)
BYLINE = re.compile(r"By (?:(?:[A-Z][^\s\d]*|and|de|van|von) ){1,12}[A-Z][^\s\d]*\w\n\n")
HEADLINE_MARKS = re.compile(
    r"^(?:(?:CORRECTED|CORRECTION|REFILE|RPT|(?:UPDATE|WRAPUP) \d+)\s?[-:]\s?)+|\s?\*{3}[^*]{1,40}\*{3}$"
)


def without_footers(text: str) -> str:
    """A feed's text without its invitations to click."""
    kept = [part for part in text.split("\n\n") if not (INVITATION.fullmatch(part) or FOOTER.fullmatch(part))]
    if kept:
        kept[-1] = re.sub(r"\[(?:…|\.\.\.)\]$", "…", TRAILING_INVITATION.sub("", kept[-1])).strip()
    return "\n\n".join(kept)


def without_notes(text: str, title: str) -> str:
    """A wire story without its repeated headline, its byline, the desk's notes and the sign-off."""
    text = NOT_FOR_PUBLICATION.split(text, maxsplit=1)[0].removeprefix(f"{title}\n\n")
    start = 0
    while note := EDITORS_NOTE.match(text, start) or BYLINE.match(text, start):
        start = note.end()
    paragraphs = (SIGN_OFF.sub("", part) for part in text[start:].split("\n\n"))
    return "\n\n".join(part for part in paragraphs if part and not EDITORS_NOTE.fullmatch(part)).strip()


def wire_headline(title: str) -> str:
    return HEADLINE_MARKS.sub("", title)
