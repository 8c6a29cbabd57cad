"""Dates as publishers and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import Any

from dateutil import parser, tz

from newsweave.schemas.fields import in_utc

# Hours east of UTC. Where an abbreviation has two meanings, RSS's American one wins.
ZONES = {
    name: hours
    for hours, names in {
        -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT",
        -4: "EDT AST", -3.5: "NST", -3: "ADT ART BRT", -2.5: "NDT", -2: "BRST", 0: "UT UTC GMT Z WET",
        1: "BST CET MEZ WAT WEST", 2: "CEST MESZ EET SAST CAT", 3: "EEST MSK EAT TRT", 5: "PKT", 5.5: "IST",
        7: "ICT WIB", 8: "AWST HKT SGT PHT MYT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT",
        11: "AEDT", 12: "NZST", 13: "NZDT",
    }.items()
    for name in names.split()
}  # fmt: skip
# These name a region's clock, summer time included.
REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
DOUBTFUL_ZONES = {"IST", "AST"}

NUMERIC = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
WEEKDAY = re.compile(r"^[^\W\d]+(?:-feira)?\.?,\s*")
# dateutil reads GMT+2 as POSIX does, two hours west; publishers mean east.
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)\s*(?=[+-]\d)")
# After the time: Europe/Berlin, or [Europe/Berlin] as Java and RFC 9557 write it.
PLACE_ZONE = re.compile(r"[ \[(]([A-Z][A-Za-z]+(?:/[A-Za-z][A-Za-z_-]+){1,2}|UTC(?=]))[\])]?$")
# JavaScript and mail programs name the zone again after its offset.
ZONE_COMMENT = re.compile(r"(?<=[+-]\d{4}) \([^()]*\)$|(?<=[+-]\d\d:\d\d) \([^()]*\)$")
ORDINAL_DOT = re.compile(r"(?<=\d)\.(?=\s+[^\W\d])")


class _Words(parser.parserinfo):
    """English, Portuguese, Spanish, French, Italian, German and Dutch."""

    JUMP = [*parser.parserinfo.JUMP, "de", "del", "às", "à", "um", "uhr", "om", "alle"]  # noqa: RUF012
    MONTHS: list[Any] = [  # noqa: RUF012
        tuple(names.split())
        for names in (
            "jan january janeiro ene enero janv janvier gen gennaio januar jän jänner januari",
            "feb february fev fevereiro febrero fév févr février febbraio februar februari",
            "mar march março marzo mars mär märz mrz mrt maart",
            "apr april abr abril avr avril aprile",
            "may mai maio mayo mag maggio mei",
            "jun june junho junio juin giu giugno juni",
            "jul july julho julio juil juillet lug luglio juli",
            "aug august ago agosto aoû août augustus",
            "sep sept september set setembro septiembre septembre settembre",
            "oct october out outubro octubre octobre ott ottobre okt oktober",
            "nov november novembro noviembre novembre",
            "dec december dez dezembro dic diciembre déc décembre dicembre dezember",
        )
    ]


_PARSER = parser.parser(_Words())


def read_date(value: str, *, day_first: bool | None = None, exact: bool = False) -> datetime:
    """The instant meant, in UTC, or a ValueError that says how to write it.

    An unknown zone is taken for UTC, which is at most hours off, unless `exact` is set.
    """
    if re.fullmatch(r"\d{5}([.,]\d+)?", value):
        raise ValueError(f"{value[:40]!r} is a spreadsheet's day number: format the column as YYYY-MM-DD")
    if numeric := NUMERIC.match(value):
        first, second = int(numeric[1]), int(numeric[3])
        if numeric[2] == ".":
            day_first = True
        elif day_first is None and first != second and max(first, second) <= 12:
            raise ValueError(f"{value[:40]!r} could be day first or month first: write it as YYYY-MM-DD")
    try:
        moment = in_utc(_parse(value, bool(numeric and day_first), exact))
        if moment.year >= 1000:
            return moment
    except (ValueError, ArithmeticError):
        pass
    raise ValueError(f"{value[:40]!r} is not a date: write it as YYYY-MM-DD or 2024-02-01T09:30:00Z")


def day_comes_first(values: Iterable[str]) -> bool | None:
    """What a file's dates, such as 25/02/2024, prove about its others. None when they prove nothing."""
    pairs = [(int(found[1]), int(found[3])) for found in map(NUMERIC.match, values) if found]
    proofs = {first > 12 for first, second in pairs if max(first, second) > 12}
    return proofs.pop() if len(proofs) == 1 else None


def _parse(value: str, day_first: bool, exact: bool) -> datetime:
    if len(value := ZONE_COMMENT.sub("", value)) > 100:
        raise ValueError("too long")
    if re.fullmatch(r"\d{9,10}(\.\d+)?", value):
        return datetime.fromtimestamp(float(value), UTC)
    if re.fullmatch(r"1\d{12}", value):
        return datetime.fromtimestamp(int(value) / 1000, UTC)
    local: tzinfo | None = UTC
    if place := PLACE_ZONE.search(value):
        value, local = value[: place.start()].strip(), tz.gettz(place[1])
    if local is None and exact:
        raise ValueError("unknown zone")
    try:
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=local)
    except ValueError:
        spelled = ORDINAL_DOT.sub("", NAMED_OFFSET.sub("", WEEKDAY.sub("", value)))
    # dateutil fills what is missing from a default, so two defaults disagree on a partial date.
    parse = partial(
        _PARSER.parse, spelled, dayfirst=day_first, tzinfos=partial(_zone, exact=exact, local=local)
    )
    moment = parse(default=datetime(2000, 1, 1, tzinfo=local))
    if moment != parse(default=datetime(2004, 3, 2, tzinfo=local)):
        raise ValueError("no day, month or year")
    return moment


def _zone(name: str | None, offset: int | None, *, exact: bool, local: tzinfo | None) -> tzinfo | None:
    if name is None and offset is None:
        return local
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name in REGIONS and (region := tz.gettz(REGIONS[name])):
        return region
    if exact and name and (name not in ZONES or name in DOUBTFUL_ZONES):
        raise ValueError("unknown zone")
    return timezone(timedelta(hours=ZONES.get(name or "UTC", 0)))
