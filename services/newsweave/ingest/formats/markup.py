"""HTML, XHTML and NITF as plain text with a blank line between paragraphs."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

from newsweave.ingest.formats.limits import MAX_ATTRIBUTES, has_too_many_attributes
from newsweave.ingest.formats.outcomes import Refused, check_decoded
from newsweave.ingest.formats.structure import PLAIN, joined, marked
from newsweave.ingest.formats.superscripts import END, SUB, SUP, with_superscripts
from newsweave.ingest.formats.wordpress import without_shortcodes

MAX_TAGS = 20_000  # Parsing takes quadratic time in the depth of nesting.
BLOCKS = (
    "p, div, section, article, blockquote, pre, li, dt, dd, tr, hr, ul, ol, table, h1, h2, h3, h4, h5, h6, "
    "br, hl2, block"
)
NOT_TEXT = (
    "head, title, script, style, noscript, template, iframe, object, svg, video, audio, button, select, nav, "
    "figcaption, figure:has(> img, > * > img, > * > * > img, > * > * > * > img), "
    "hedline, byline, media, .byline, .dat, .feedflare, "
    # Notes to editors, as dpa and NITF mark them.
    ".notepad, .np-nonpublic, .ednote, ed-msg, note, "
    # What is struck out, and the marks of footnotes.
    "del, x-s, x-strike, [style*='line-through' i], [role=doc-noteref], [role=doc-backlink], .footnote-ref, "
    ".footnote-anchor, sup.footnote, sup.reference, sup.fn, sup:has(> x-a[href*='#']), x-a[href*='#'] > sup, "
    "x-a[href^='#footnote'], x-a[href^='#fn'], x-a[href^='#_ftn'], x-a[href^='#_edn']"
)
# Noncharacters, set before an element of each kind. CLOSE follows it.
QUOTATION, CAPTION, HEADING, LIST_ITEM, CLOSE = "\ufdd3\ufdd4\ufdd5\ufdd6\ufdd7"
MARKS = {QUOTATION: "q", CAPTION: "c", HEADING: "h", LIST_ITEM: "l"}
PARAGRAPH = "\u2029"
BOUNDS = (
    (BLOCKS, PARAGRAPH, PARAGRAPH),
    ("td, th", " ", " "),
    ("sup", SUP, END),
    ("sub", SUB, END),
    ("blockquote, bq, div.twitter-tweet, div.fb-post, .wp-block-pullquote", QUOTATION, CLOSE),
    ("caption, .wp-caption-text, :is(p, div, dd).caption", CAPTION, CLOSE),
    ("h1, h2, h3, h4, h5, h6, hl2", HEADING, CLOSE),
    ("li", LIST_ITEM, CLOSE),
)
BOUNDARY = re.compile(f"([{PARAGRAPH}{QUOTATION}-{CLOSE}])")
# HTML opens each of these again in every paragraph until it is closed, which takes quadratic memory.
# So the parser gets them under other names: x-a, x-b and so on.
FORMATTING = re.compile(r"(?i)<(/?)(?=(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)[\s/>])")
STRUCTURE = r"</(p|div|li|h[1-6]|blockquote|table)>|<br\s*/?>|<(a|img)\s[^<>]*=|^<p[\s>]"
INLINE = "a|b|i|u|em|strong|span|su[bp]|code|cite|font|small|abbr|ins|del|s|strike"
PLAINLY_HTML = re.compile(rf"(?i){STRUCTURE}")
# Without these tags the words around them mean something else.
NEEDS_READING = re.compile(rf"(?i){STRUCTURE}|</(del|s|strike|su[bp])>")
ANY_TAG = re.compile(rf"(?i)</({INLINE})>|{STRUCTURE}")
ESCAPED_HTML = re.compile(r"(?i)&lt;(/p|br\s*/?|/div|/a)&gt;")
# A pair of tags around words. One that is alone, empty or set apart by spaces is being spoken of.
ESCAPED_PAIR = re.compile(
    rf"(?is)&lt;({INLINE})(?: (?:(?!&[lg]t;).){{1,200}}+)?&gt;(?!\s|&lt;/)(.{{1,1000}}?)&lt;/\1&gt;"
)
ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\ufeff\xad]")


def html_to_text(markup: str, *, blank_lines: bool = False) -> str:
    """With `blank_lines`, those part paragraphs even among tags, as in what WordPress stores."""
    if (markup.count("<") or markup.count("&lt;")) > MAX_TAGS:
        raise Refused(f"has more than {MAX_TAGS} tags", "body")
    if has_too_many_attributes(markup):
        raise Refused(f"has a tag with more than {MAX_ATTRIBUTES} attributes", "body")
    check_decoded(markup, "body")  # The parser would drop such bytes in silence.
    if "<" not in markup:  # Beside real tags, escaped ones are quoted. Without, all was escaped twice.
        if ESCAPED_HTML.search(markup):
            return html_to_text(html.unescape(markup) + "<p>")
        for _ in range(3):  # Pairs nest.
            markup = ESCAPED_PAIR.sub(r"<\1>\2</\1>", markup)
    markup = without_shortcodes(markup)
    # Without block tags, blank lines are all that marks paragraphs.
    if blank_lines or not PLAINLY_HTML.search(markup):
        markup = re.sub(r"\n[ \t\r]*\n", "<p>", markup)
    tree = LexborHTMLParser(FORMATTING.sub(r"<\1x-", markup))
    # Innermost first, so that no node is touched after its parent has gone.
    for node in reversed(tree.css(NOT_TEXT)):
        node.decompose(recursive=False)
    for selector, before, after in BOUNDS:
        for node in tree.css(selector):
            node.insert_before(before)
            node.insert_after(after)
    return _marked_paragraphs(with_superscripts(tree.body.text() if tree.body else ""))


def _marked_paragraphs(text: str) -> str:
    """All that is inside a quotation is quoted, and otherwise the innermost kind holds."""
    found: list[str] = []
    inside = [PLAIN]
    for piece in filter(None, BOUNDARY.split(text)):
        if piece in MARKS:
            inside.append(inside[-1] if inside[-1] == MARKS[QUOTATION] else MARKS[piece])
        elif piece == CLOSE and len(inside) > 1:
            inside.pop()
        elif piece not in (PARAGRAPH, CLOSE) and (tidy := _tidy(piece)):
            found.append(marked(tidy, inside[-1] * len(tidy)))
    return joined(found)


def plain_to_text(text: str) -> str:
    """Text that a feed calls plain, which is often hard-wrapped and sometimes HTML after all."""
    if NEEDS_READING.search(text.lstrip()):
        return html_to_text(text)
    text = without_shortcodes(text)
    lines = text.strip().splitlines()
    if max(map(len, lines), default=0) > 100:
        return _paragraphs(lines)
    # Wires start a paragraph with an indent where others leave a blank line.
    return _paragraphs(re.split(r"\n(?:[ \t\r]*\n|(?=\t| {2,}))", text))


def one_line(text: str) -> str:
    """A title or label. Only known tags count as markup, so a title may speak of a <dialog> or of a < b."""
    text = _unescape(text)
    return " ".join((html_to_text(text) if ANY_TAG.search(text) else INVISIBLE.sub("", text)).split())


def _paragraphs(parts: list[str]) -> str:
    return "\n\n".join(filter(None, map(_tidy, parts)))


def _tidy(text: str) -> str:
    return " ".join(INVISIBLE.sub("", _unescape(text)).split())


def _unescape(text: str) -> str:
    # Only with the semicolon: html.unescape alone would turn "&copy=1" in a link into a symbol.
    for _ in range(2):
        text = ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return text
