"""Which language a text is in, as an ISO 639 code."""

import pycld2

# Reports in these are analysed, fused and written. Any other gets whole sentences from one source.
LANGUAGES = ("en", "de", "es", "fr", "pt")
UNKNOWN = "und"
JUDGED_CHARACTERS = 1_000
# A shorter text is too little to overrule its publisher, whose feed often declares a default.
CONVINCING_CHARACTERS = 150


def primary_language(tag: str | None) -> str | None:
    """The two letters that begin a language tag, if it is one."""
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    return code if len(code) == 2 and code.isalpha() else None


def language_of(text: str, declared: str | None = None) -> str:
    """`declared` is the publisher's language tag, such as `pt-BR`."""
    stated = primary_language(declared)
    if stated and len(text) < CONVINCING_CHARACTERS:
        return stated
    sample = text[:JUDGED_CHARACTERS].replace("\n", " ")
    if not sample.isprintable():  # The detector refuses control characters.
        sample = "".join(each if each.isprintable() else " " for each in sample)
    is_reliable, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=not stated)
    found: str = guesses[0][1].partition("-")[0]
    if found in ("un", "xx") or (stated and not is_reliable):
        return stated or UNKNOWN
    return found
