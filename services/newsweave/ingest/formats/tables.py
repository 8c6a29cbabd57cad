"""Split CSV and TSV into rows, whatever they describe."""

import csv
import io
import re
from collections.abc import Container, Iterator
from itertools import islice

from newsweave.ingest.formats.outcomes import Refused, Unreadable, check_count
from newsweave.ingest.formats.records import Record, fold

HEADER_WITHIN = 30
MAX_BROKEN_ROWS = 100  # Each may cost a scan to the end of the file.

csv.field_size_limit(2**31 - 1)  # So that a long cell fails its own row, by name, and not the file.


def csv_records(text: str, columns: Container[str], max_items: int | None) -> list[Record] | None:
    """The rows under the header, or None if no line names one of the folded `columns`."""
    lines = io.StringIO(text.replace("\x00", ""), newline=None).readlines()
    best, start, delimiter = 0, 0, ","
    header: list[str] = []
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for candidate in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=candidate, skipinitialspace=True), [])
            known = len({name for name in map(fold, cells) if name in columns})
            if known > best:
                best, start, delimiter, header = known, number, candidate, cells
    if not best:
        return None
    records = list(
        islice(_rows(lines, start, delimiter, header), None if max_items is None else max_items + 1)
    )
    check_count(len(records), max_items)
    return records


def id_in_cell(cell: str, field: str) -> str:
    """An id that a spreadsheet may have taken for a number. Raises `Refused`."""
    if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d+", cell):
        raise Refused(f"a spreadsheet rounded it to {cell[:40]}: format the column as text", field)
    return re.sub(r"^(\d+)[.,]00?$", r"\1", cell)


def _rows(lines: list[str], start: int, delimiter: str, header: list[str]) -> Iterator[Record]:
    broken = 0
    while start < len(lines):
        if lines[start].isspace():
            start += 1
            continue
        cells, length = _cells(lines, start, delimiter, len(header))
        if cells is None:
            broken += 1
        if broken == MAX_BROKEN_ROWS:
            raise Unreadable(
                f"{broken} rows up to line {start + 1} have unbalanced quotes: export the file again"
            )
        if cells is None:
            yield (
                start + 1,
                Refused("a quote is not closed: put the cell in quotes and double the quotes inside it"),
            )
        elif any(map(str.strip, cells)) and cells != header:
            yield start + 1, _row(cells, header, delimiter)
        start += length


def _cells(lines: list[str], start: int, delimiter: str, width: int) -> tuple[list[str] | None, int]:
    """The row at `start`, and how many lines it takes. An open quote must not swallow the rows below it."""
    plain = lines[start].rstrip("\n").split(delimiter)
    is_whole, is_open = len(plain) == width, lines[start].count('"') % 2
    # Most programs that write tabs quote nothing, so there a quotation mark may simply begin a title.
    if (
        delimiter == "\t"
        and is_whole
        and is_open
        and all(each.count("\t") == width - 1 > 0 for each in lines[start + 1 : start + 2])
    ):
        return plain, 1
    rest = map(lines.__getitem__, range(start, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        quoted = [each.startswith('"') and each.endswith('"') for each in map(str.strip, plain)]
        quotes_cells = quoted[0] if delimiter == "\t" else any(quoted)
        return plain if is_whole and reader.line_num == 1 and not (is_open or quotes_cells) else None, 1


def _row(cells: list[str], header: list[str], delimiter: str) -> dict[str, str] | Refused:
    if any(cell.strip() for cell in cells[len(header) :]):
        return Refused(
            f"has {len(cells)} cells for {len(header)} columns: quote cells that hold {delimiter!r}"
        )
    if len(cells) == 1 and sum(map(bool, header)) > 1:
        return Refused(f"has one cell for {len(header)} columns: remove the line if it is a note")
    return dict(zip(header, cells, strict=False))
