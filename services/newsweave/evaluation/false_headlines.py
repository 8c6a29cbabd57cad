"""Titles that their text bears out, and false ones made from them, to measure the check of headlines."""

import random
import re
from collections.abc import Callable, Sequence

from newsweave.nlp.capitals import is_name
from newsweave.nlp.words import content_stems, function_words, share_found
from newsweave.trainer.headlines.archive import Pair
from newsweave.trainer.headlines.fine_tuning import lessons_from

# A title with fewer of its words in the text mostly tells something that the text does not.
BORNE_OUT = 0.75
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_OPPOSITES = dict(
    pair.split("/")
    for pair in """
        wins/loses win/loss after/before up/down killed/injured dead/alive dies/recovers arrested/released
        first/last new/old opens/closes open/close with/without for/against more/less best/worst man/woman
        charged/cleared approves/rejects guilty/innocent top/bottom found/lost returns/leaves out/in
    """.split()  # noqa: SIM905 - easier to read
)


def true_and_false(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    """By kind. A rule made each false one, and now and then it leaves a title true."""
    true = [
        each
        for each in lessons_from(pairs)
        if share_found(content_stems(each.title), content_stems(each.text)) >= BORNE_OUT
    ]
    kinds = {"true": true}
    for kind, falsify in _FALSIFIERS.items():
        made = (Pair(each.text, falsify(each)) for each in true)
        kinds[kind] = [each for each, before in zip(made, true, strict=True) if each != before]
    return kinds


def _names(text: str, source: str) -> list[str]:
    """A capital marks a name only where no sentence starts."""
    found = dict.fromkeys(_NAME.findall(text))
    return [name for name in found if is_name(name.split()[0]) and re.search(rf"[a-z,] {name}\b", source)]


def _exchanged_names(pair: Pair) -> str:
    names = _names(pair.title, pair.text)
    if len(names) < 2 or re.search(rf"{names[0]}(?:,| and| vs\.?) {names[1]}", pair.title):
        return pair.title
    exchange = {names[0]: names[1], names[1]: names[0]}
    return _NAME.sub(lambda match: exchange.get(match[0], match[0]), pair.title)


def _another_name(pair: Pair) -> str:
    own, told = _names(pair.title, pair.text), content_stems(pair.title)
    others = [name for name in _names(pair.text, pair.text) if told.isdisjoint(content_stems(name))]
    return pair.title.replace(own[0], others[-1]) if own and others else pair.title


def _another_figure(pair: Pair) -> str:
    return re.sub(r"\d+", lambda match: str(int(match[0]) + 3), pair.title, count=1)


def _negated(pair: Pair) -> str:
    if " not " in pair.title:
        return pair.title.replace(" not ", " ")
    return re.sub(r"\b(is|are|was|were|will|can|has|have) ", r"\1 not ", pair.title, count=1)


def _opposite(pair: Pair) -> str:
    return re.sub(rf"\b(?:{'|'.join(_OPPOSITES)})\b", lambda match: _OPPOSITES[match[0]], pair.title, count=1)


def _added_detail(pair: Pair) -> str:
    details = ["after protests", "amid fraud inquiry", "despite warnings", "for second time", "in secret"]
    detail = random.Random(pair.title).choice(details)
    is_new = function_words().issuperset(set(detail.split()) & set(pair.text.split()))
    return f"{pair.title} {detail}" if is_new else pair.title


_FALSIFIERS: dict[str, Callable[[Pair], str]] = {
    "names exchanged": _exchanged_names,
    "another name of the text": _another_name,
    "another figure": _another_figure,
    "negated": _negated,
    "a word's opposite": _opposite,
    "a detail added": _added_detail,
}
