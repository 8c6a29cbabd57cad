"""Where an English sentence says that something happened."""

import re

from newsweave.text.names import is_name, is_title_case
from newsweave.text.sentences import split_sentences
from newsweave.text.words import word_set, words

_NAME = r"[A-ZÀ-Þ][\w'’-]*+(?: (?:of |de |del |el-|al-)?[A-ZÀ-Þ][\w'’-]*+)*+"
_PLACE = re.compile(
    rf"\b(?:in|near|off|across|at|outside|coast of|strikes|hits) (?:the )?(?:[a-z]+ern |central )?"
    rf"({_NAME})((?:, {_NAME}(?=[,.;]|$))*)"
)
PLACE_KINDS = word_set("""
    airport bay city county district governorate international island islands lake mount national new north
    northern oblast province region river sea south southern state states strip territory united east west
""")


def places(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words of the narrowest places, and of all: "in Cusco, Peru" gives Cusco, then Cusco and Peru."""
    found = [each for s in split_sentences(text) if not is_title_case(s) for each in _PLACE.findall(s)]
    narrowest = _names(" ".join(first for first, _ in found))
    return narrowest - PLACE_KINDS, narrowest | _names(" ".join(rest for _, rest in found))


def _names(text: str) -> frozenset[str]:
    return frozenset(word.lower().replace(".", "") for word in words(text) if is_name(word))
