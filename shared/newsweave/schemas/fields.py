"""Field types and the limits on them."""

from datetime import MAXYEAR, MINYEAR, UTC, datetime
from hashlib import blake2b
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, StringConstraints, ValidationError

MAX_ID = 512
MAX_LABEL = 200
MAX_TITLE = 1_000
MAX_ABSTRACT = 20_000
MAX_BODY = 200_000
MAX_URL = 4_000
MAX_IDS = 1_000


def in_utc(moment: datetime) -> datetime:
    # Exports write "never" as 9999-12-31, where a change of zone would overflow.
    if moment.year in (MINYEAR, MAXYEAR):
        moment = moment.replace(year=min(max(moment.year, MINYEAR + 1), MAXYEAR - 1))
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _not_text_or_truth(value: object) -> object:
    if isinstance(value, bool | str):
        raise ValueError("must be a whole number")
    return value


def _as_text(value: object) -> object:
    return (
        str(int(value)) if type(value) is int or (isinstance(value, float) and value.is_integer()) else value
    )


# JSON Schema's integer: 1.0 is one, and true is not. Put it after the `Field` that sets the bounds.
WHOLE = BeforeValidator(_not_text_or_truth)
ID_PATTERN = r"^[^\x00-\x1f]*[^\s\x00-\x1f][^\x00-\x1f]*$"
Id = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ID, pattern=ID_PATTERN)
]
IdOrNumber = Annotated[Id, BeforeValidator(_as_text, json_schema_input_type=Id | int)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_LABEL)]
Instant = Annotated[datetime, AfterValidator(in_utc)]


def instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def digest(*parts: object, size: int = 16) -> str:
    """A stable hexadecimal name of `size` bytes for the parts. Stored ids depend on it."""
    return blake2b("\x00".join(map(str, parts)).encode(), digest_size=size).hexdigest()


def first_problem(error: ValidationError) -> tuple[str | None, str]:
    """The field at fault, if there is one, and what is wrong. Never echoes the input."""
    problem = error.errors(include_input=False, include_url=False)[0]
    return ".".join(map(str, problem["loc"])) or None, problem["msg"].removeprefix("Value error, ")
