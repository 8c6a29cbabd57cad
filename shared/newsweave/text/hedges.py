"""Words that keep a statement from being a plain fact."""

import re

DOUBT = re.compile(
    r"\b(alleg\w+|accus\w+|apparent(ly)?|appear(s|ed)? to|believed|claim(s|ed|ing)?|could|estimate[sd]|"
    r"expected|feared|likely|(?-i:may)|might|possibl[ey]|potential(ly)?|presum\w+|probabl[ey]|purported(ly)?|"
    r"reportedly|rumou?r\w*|seem(s|ed)?|suspected|suspicion|thought to|unconfirmed|unverified|"
    r"if|unless|would)\b",
    re.IGNORECASE,
)
SAYING = re.compile(
    r"\b(according to|argu(e[sd]|ing)|assert(s|ed)|claim(s|ed|ing)?|insist(s|ed)?|said|say(s|ing)?|"
    r"testified|told|warn(s|ed))\b",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r"\b(according to|announc(e[sd]?|ing)|argu(e[sd]?|ing)|assert(s|ed)?|believes?|cit(es|ed|ing)|"
    r"claim(s|ed|ing)?|confirm(s|ed)?|declar(e[sd]?|ing)|insist(s|ed)?|not(es|ed)|"
    r"explain(s|ed)|reveal(s|ed)|report(s|ed)|said|say(s|ing)?|"
    r"stat(ed|ing)|(?-i:states) that|suggest(s|ed)?|tells?|testif\w+|told|"
    r"tweeted|warn(s|ed|ing)?|wr[io]tes?)\b",
    re.IGNORECASE,
)
NEGATION = re.compile(
    r"\b(no(?!\. ?\d)|not|never|neither|nor|none|nobody|nothing|without|cannot|den(y|ie[sd]|ying)|"
    r"false(ly)?|fail(s|ed)? to|refus(e[sd]?|ing))\b|n['’]t\b",
    re.IGNORECASE,
)


def is_doubted(text: str) -> bool:
    return bool(DOUBT.search(text))


def is_attributed(text: str) -> bool:
    return bool(_ATTRIBUTION.search(text))


def is_negated(text: str) -> bool:
    return bool(NEGATION.search(text))
