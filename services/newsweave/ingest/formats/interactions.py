"""Clicks and impressions, from JSON, JSON Lines or CSV."""

import io
import json
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from newsweave.ingest.formats.dates import day_comes_first, read_date
from newsweave.ingest.formats.decoding import decode
from newsweave.ingest.formats.exports import split_ids
from newsweave.ingest.formats.outcomes import Refused, Unreadable
from newsweave.ingest.formats.records import EMPTY_CELLS, Record, fold, is_json, json_records, known_fields
from newsweave.ingest.formats.tables import csv_records, id_in_cell
from newsweave.schemas.fields import first_problem
from newsweave.schemas.intake import Problem
from newsweave.schemas.interaction import Interaction

FIELDS = set(Interaction.model_fields)
# The names that other recommenders and analytics tools give the fields, folded, and best first.
OTHER_NAMES = {
    "type": "eventtype feedbacktype interactiontype eventname event action",
    "reader_id": "userid visitorid reader user",
    "article_id": "itemid newsid contentid postid article item",
    "time": "timestamp eventtime datetime createdat date",
}
COLUMNS = {
    name: (field, rank)
    for field in FIELDS
    for rank, name in enumerate([fold(field), *OTHER_NAMES.get(field, "").split()])
}


def read_interactions(
    data: bytes, *, max_items: int | None = None
) -> tuple[list[Interaction], list[Problem]]:
    """The valid interactions, and why each other one was refused. Raises `Unreadable`."""
    records, day_first = _records(decode(data), max_items)
    interactions, problems = [], []
    for index, (line, record) in enumerate(records):
        try:
            interactions.append(_interaction(record, day_first))
        except Refused as error:
            problems.append(Problem(index=index, line=line, field=error.field, message=str(error)))
    return interactions, problems


def refused_part(document: str, problems: Sequence[Problem]) -> str:
    """The document without its valid interactions. `problems` are from `read_interactions`."""
    text, refused = decode(document.encode()), {problem.index for problem in problems}
    records, _ = _records(text, None)
    if len(refused) == len(records):
        return document
    if not any(line for line, _ in records):
        return json.dumps([records[index][1] for index in sorted(refused)])
    return chosen_lines(text, records, refused)


def chosen_lines(text: str, records: Sequence[Record], chosen: Collection[int]) -> str:
    """The header of CSV or JSON Lines, and the records at these places."""
    starts = [line - 1 for line, _ in records if line]
    # As the readers count them.
    lines = io.StringIO(text, newline="\n" if is_json(text) and "\n" in text else None).readlines()
    header, *items = ("".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)]))
    return header + "".join(items[index] for index in sorted(chosen))


def _records(text: str, max_items: int | None) -> tuple[list[Record], bool | None]:
    """With whether their dates have the day first."""
    if not text.strip():
        return [], None
    if is_json(text):
        return json_records(text, max_items), None
    if (rows := csv_records(text, COLUMNS, max_items)) is None:
        raise Unreadable("not JSON, JSON Lines, or CSV with a header such as type,reader_id,article_id")
    records = [(line, _from_row(row) if isinstance(row, dict) else row) for line, row in rows]
    return records, day_comes_first(row.get("time", "") for _, row in records if isinstance(row, dict))


def _interaction(record: Any, day_first: bool | None) -> Interaction:
    if not isinstance(record, dict):
        raise record if isinstance(record, Refused) else Refused("must be a JSON object")
    if not record.keys() <= FIELDS:
        record = _known_fields(record)
    if isinstance(kind := record.get("type"), str):
        record["type"] = kind.strip().lower()
    if isinstance(time := record.get("time"), str):
        try:
            record["time"] = read_date(time.strip(), day_first=day_first) if time else None
        except ValueError as error:
            raise Refused(str(error), "time") from None
    try:
        return Interaction.model_validate(record)
    except ValidationError as error:
        field, message = first_problem(error)
        raise Refused(message, field) from None


def _known_fields(record: dict[str, Any]) -> dict[str, Any]:
    fields = known_fields(record, COLUMNS)
    if fields.get("article_ids") and not any(fold(key[:100]) == "articleid" for key in record):
        fields.pop("article_id", None)  # Then a field such as `item` is something else.
    return fields


def _from_row(row: dict[str, str]) -> dict[str, Any] | Refused:
    record = _known_fields({key: cell.strip() for key, cell in row.items()})
    try:
        ids = [id_in_cell(each, "article_ids") for each in split_ids(record.pop("article_ids", ""))]
        cells = {
            name: id_in_cell(cell, name) if name.endswith("id") else cell
            for name, cell in record.items()
            if name.endswith("id") or cell.lower() not in EMPTY_CELLS
        }
    except Refused as error:
        return error
    return {"type": "", **cells, "article_ids": ids}
