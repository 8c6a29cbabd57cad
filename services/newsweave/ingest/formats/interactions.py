"""Clicks and impressions, from JSON, JSON Lines or CSV."""

from typing import Any

from pydantic import ValidationError

from newsweave.ingest.formats.dates import day_comes_first, read_date
from newsweave.ingest.formats.exports import split_ids
from newsweave.ingest.formats.outcomes import Refused, Unreadable
from newsweave.ingest.formats.records import csv_records, decode, fold, is_json, json_records
from newsweave.schemas.fields import first_problem
from newsweave.schemas.intake import Problem
from newsweave.schemas.interaction import Interaction

COLUMNS = {fold(name): name for name in Interaction.model_fields} | {
    "userid": "reader_id",
    "timestamp": "time",
}


def read_interactions(
    data: bytes, *, max_items: int | None = None
) -> tuple[list[Interaction], list[Problem]]:
    """The valid interactions, and why each other one was refused. Raises `Unreadable`."""
    text = decode(data)
    day_first = None
    if not text.strip():
        return [], []
    if is_json(text):
        records = json_records(text, max_items)
    elif (rows := csv_records(text, COLUMNS, max_items)) is not None:
        records = [(line, _from_row(row) if isinstance(row, dict) else row) for line, row in rows]
        day_first = day_comes_first(row.get("time", "") for _, row in records if isinstance(row, dict))
    else:
        raise Unreadable("not JSON, JSON Lines, or CSV with a header such as type,reader_id,article_id")
    interactions, problems = [], []
    for index, (line, record) in enumerate(records):
        try:
            interactions.append(_interaction(record, day_first))
        except Refused as error:
            problems.append(Problem(index=index, line=line, field=error.field, message=str(error)))
    return interactions, problems


def _interaction(record: Any, day_first: bool | None) -> Interaction:
    if not isinstance(record, dict):
        raise record if isinstance(record, Refused) else Refused("must be a JSON object")
    if isinstance(time := record.get("time"), str):
        try:
            record["time"] = read_date(time, day_first=day_first) if time else None
        except ValueError as error:
            raise Refused(str(error), "time") from None
    try:
        return Interaction.model_validate(record)
    except ValidationError as error:
        field, message = first_problem(error)
        raise Refused(message, field) from None


def _from_row(row: dict[str, str]) -> dict[str, Any]:
    record: dict[str, Any] = {
        COLUMNS[name]: cell.strip()
        for key, cell in row.items()
        if (name := fold(key)) in COLUMNS and cell.strip()
    }
    return record | {
        "type": record.get("type", "").lower(),
        "article_ids": split_ids(record.get("article_ids", "")),
    }
