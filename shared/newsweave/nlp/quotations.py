"""What a text puts in quotation marks."""

import re

from newsweave.nlp.words import words

# Languages use the same marks in opposite ways, so a mark opens or closes by where it stands.
_DOUBLE = re.compile(r'(?<![\w.,!?])(?:["“„»](?=\S)|«)(.+?)(?:["”“»«](?!\w)|$)')
_SINGLE = re.compile(r"(?<![\w.,!?])['‘‚`](?=\w)(.+?)['’‘](?!\w)")


def quotations(text: str) -> list[str]:
    """The words of each, in lower case."""
    found = (each for pattern in (_DOUBLE, _SINGLE) for each in pattern.findall(text))
    return [" ".join(words(each.lower().replace("-", " ").replace("’", "'"))) for each in found]
