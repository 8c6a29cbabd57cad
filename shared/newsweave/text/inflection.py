"""Matches the forms of an English word: "uses" with "used", and "wins" with "won".

It is slower than `words.stem`, and is for where one missed match decides.
"""

from functools import lru_cache

import snowballstemmer

from newsweave.text.words import FUNCTION_WORDS, NUMBER_WORDS, words

_IRREGULAR = """
    arise/arose/arisen bear/bore/borne beat/beaten become/became begin/began/begun bite/bitten blow/blew/blown
    break/broke/broken bring/brought build/built buy/bought catch/caught child/children choose/chose/chosen
    come/came deal/dealt dig/dug do/does/did/done draw/drew/drawn drive/drove/driven eat/ate/eaten
    fall/fell/fallen feed/fed feel/felt fight/fought find/found flee/fled fly/flew/flown foot/feet
    forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/goes/went/gone
    grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lay/laid lead/led
    leave/left lend/lent life/lives lose/lost make/made man/men mean/meant meet/met mislead/misled
    oversee/oversaw/overseen overtake/overtook/overtaken pay/paid rebuild/rebuilt ride/rode/ridden
    rise/rose/risen run/ran say/said see/saw/seen seek/sought sell/sold send/sent shake/shook/shaken
    shoot/shot show/shown sing/sang/sung sink/sank/sunk sit/sat sleep/slept slide/slid speak/spoke/spoken
    spend/spent stand/stood steal/stole/stolen stick/stuck strike/struck sue/sued/suing swear/swore/sworn
    sweep/swept take/took/taken teach/taught tear/tore/torn tell/told thief/thieves think/thought
    throw/threw/thrown undergo/underwent/undergone uphold/upheld wake/woke/woken wear/wore/worn wife/wives
    win/won withdraw/withdrew/withdrawn withhold/withheld woman/women write/wrote/written
"""
_PLAIN = {form: forms.split("/")[0] for forms in _IRREGULAR.split() for form in forms.split("/")}


@lru_cache(maxsize=20_000)
def root(word: str) -> str:
    lower = word.lower().replace(".", "").replace(",", "")
    # A stemmer has state, so threads cannot share one.
    return NUMBER_WORDS.get(lower) or str(
        snowballstemmer.stemmer("english").stemWord(_PLAIN.get(lower, lower))
    )


def content_roots(text: str) -> frozenset[str]:
    return frozenset(root(word) for word in words(text) if word.lower() not in FUNCTION_WORDS)
