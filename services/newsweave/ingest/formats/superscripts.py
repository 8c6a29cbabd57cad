"""Raised and lowered text: 10⁶ and CO₂ stay so, and a footnote's mark goes."""

import re

# Noncharacters, which `markup` puts around the text of <sup> and <sub>.
SUP, SUB, END = "\ufdd0\ufdd1\ufdd2"
SHIFTED = re.compile(f"([{SUP}{SUB}])([^{SUP}{SUB}{END}\u2029]*){END}")
RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
PLAIN_MARK = re.compile(r"(?:\[[^\[\]]{1,20}\])+|\(\w{1,3}\)|\d{1,3}\)|[*†‡§]+")
NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
# What takes an exponent: a short number, a bracket, a symbol such as km, or a length in words.
BASE = re.compile(
    r"(?i)(?:(?<![\d.,])\d{1,3}(?:[.,]\d{1,2})?|\)|(?<![^\W\d])[^\W\d]{1,2}|met(?:re|er|ro)s?|miles?)\Z"
)


def with_superscripts(text: str) -> str:
    if END not in text:
        return text
    return re.sub(f"[{SUP}{SUB}{END}]", "", SHIFTED.sub(_written, text))


def _written(found: re.Match[str]) -> str:
    text = found[2].strip()
    before = found.string[max(0, found.start() - 12) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    if found[1] == SUB:
        return found[2].translate(LOWERED)
    if _is_footnote(text, before, after):
        return " " if after.isalnum() or found[2][-1].isspace() else ""
    # Letters end an ordinal or an abbreviation, as in 1st, 2e and Mme, or are a sign such as ®.
    if not (re.search(r"\d", text) or text in ("+", "-", "−") or (text == "n" and before[-1:].isdigit())):
        return found[2]
    if any(each.isalnum() and ord(each) not in RAISED for each in text) or "." in text or "/" in text:
        return f"^({text})"
    return found[2].translate(RAISED)


def _is_footnote(text: str, before: str, after: str) -> bool:
    if PLAIN_MARK.fullmatch(text):
        return True
    is_isotope = after.isalpha() and not before[-1:].strip()
    if not NUMBERS.fullmatch(text) or is_isotope or after in ("/", "⁄"):
        return False
    return text == "1" or not text.isdigit() or not BASE.search(before)
