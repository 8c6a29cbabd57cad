"""Words whose meaning depends on the day on which they were written."""

import re

_WEEKDAY = re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b")
_RELATIVE = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|overnight|(?:hours?|days?|weeks?) ago|"
    r"(?:this|last|next) (?:morning|afternoon|evening|night|week|weekend|month|year))\b",
    re.IGNORECASE,
)


def weekdays(text: str) -> frozenset[str]:
    return frozenset(_WEEKDAY.findall(text))


def relative_times(text: str) -> frozenset[str]:
    return frozenset(each.lower() for each in (*weekdays(text), *_RELATIVE.findall(text)))
