"""What a scraper gets in place of a report: an error, a cookie wall, a paywall or a check for robots."""

import re

from newsweave.nlp.sentences import split_sentences

MAX_CHARACTERS = 1_000
# As in "Oops!", "Log in." or "Tweet with a location".
SLIGHT_WORDS = 4

_THE_PAGE = r"(?:the|this|that) (?:requested |interactive )?(?:page|url|article|content|video|transcript)"
_NOT = r" ?(?:not|no longer|n['’]t)"
_OPENINGS = (
    r"(?:http )?(?:error\W+)?(?:40[0134]|410|429|50[0234])(?:\W*$|\W+(?:error|not found|page not|forbidden))",
    r"(?:\d+ )?(?:(?:page |file |article )?not found|access denied|forbidden|bad gateway|too many requests"
    r"|internal server error|service (?:temporarily )?unavailable|something went wrong|just a moment"
    r"|an error (?:has )?occurred|are you a robot)\s*(?:$|[.!?…|–-])",
    rf"{_THE_PAGE} (?:that )?you (?:requested|(?:are|were) (?:looking|trying))",
    rf"{_THE_PAGE} (?:\S+ )?(?:was|is|could|can|does){_NOT} (?:be )?(?:found|loaded|available|exist)"
    r"(?:\W*$|\W+(?:on this|in your|either because|or has)\b)",
    r"we (?:cannot|can['’]t|could not|couldn['’]t) (?:seem to )?find (?:the|that|this) page",
    r"you (?:do not|don['’]t) have permission to access",
    # Cookie walls.
    r"(?:we(?: and our (?:\d+ )?partners)?|(?:this|our) (?:web)?site) uses? cookies",
    r"we (?:value|care about) your privacy",
    r"by (?:continuing|using|clicking)\b.*\byou (?:agree|accept|consent)",
    # Paywalls.
    rf"{_THE_PAGE} is (?:only |exclusively )?(?:available (?:only )?to|(?:reserved )?for) (?:\w+ )?subscri",
    r"(?:please )?(?:subscribe|log in|sign in|register)\b.{0,30} to "
    r"(?:continue\W*$|(?:continue|keep) reading|(?:read|unlock) (?:this|the full|the rest|more|on)\b)",
    r"to (?:continue|keep) reading|you(?:['’]ve| have) (?:reached|read|used) .*\b(?:limit|articles)",
    # Checks of the browser.
    r"(?:please |you need to )?(?:enable|turn on) (?:javascript|js|cookies)",
    r"(?:we['’]ve detected that )?javascript is (?:disabled|required|not available)",
    r"checking your browser|(?:please )?verify(?:ing)? (?:that )?you are (?:a )?human",
    # What Twitter, YouTube and the Wayback Machine show to a crawler.
    r"you can add location information|starting in 1996, alexa internet|these crawls are part of",
    r"rating is available when the video|flowing in every day, these data are added",
)
_NOTICE = re.compile(
    rf"(?:(?:sorry|oops|we['’]re sorry|unfortunately)\W+(?:but )?)?(?:{'|'.join(_OPENINGS)})", re.IGNORECASE
)
_ADVICE = re.compile(r"Please |Click |If you\b")
_OF_THE_SITE = re.compile(
    r"\b(?:you|your|we|our|(?-i:us)|please|cookies?|browsers?|url|subscri\w+|wayback"
    r"|(?:this|home|the) (?:(?:web)?site|page|feature))\b",
    re.IGNORECASE,
)


def is_error_page(text: str) -> bool:
    """Whether it opens with such a notice, and goes on to speak only of the site and its visitor."""
    if len(text) >= MAX_CHARACTERS or not _may_be_one(text):
        return False
    sentences = [each for line in text.splitlines() for each in split_sentences(line)]
    return any(map(_NOTICE.match, sentences[:2])) and all(
        _NOTICE.match(each) or _tells_no_news(each) for each in sentences
    )


def _tells_no_news(sentence: str) -> bool:
    """Advice to the visitor, or a line with no name or figure that is of the site or very short."""
    is_slight = sentence.isascii() and len(sentence.split()) <= SLIGHT_WORDS
    if _ADVICE.match(sentence):
        return True
    return not re.search(r" [A-Z]|\d", sentence) and (is_slight or bool(_OF_THE_SITE.search(sentence)))


def _may_be_one(text: str) -> bool:
    """Far quicker than splitting it into sentences."""
    return any(_NOTICE.match(each.strip()) for each in [text, *re.split(r"[.!]\s|\n+", text, maxsplit=1)])
