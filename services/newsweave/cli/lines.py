"""JSON Lines in, and one line out for each, in order."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from newsweave.config.errors import SetupError
from newsweave.ingest.formats import Unreadable, read_articles
from newsweave.ingest.formats.decoding import decode
from newsweave.schemas.article import Article
from newsweave.schemas.fields import first_problem

T = TypeVar("T")
MAX_FILE_BYTES = 2**30


def read_lines(file: Path, parse: Callable[[dict[str, Any]], T]) -> list[T | ValueError]:
    """What `parse` makes of each object, or why the line is faulty. `-` is the standard input."""
    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise SetupError(f"{file}: larger than {MAX_FILE_BYTES} bytes; split it")
        text = decode(data)
    except OSError as error:
        raise SetupError(f"{file}: {error.strerror}") from None
    except Unreadable as error:
        raise SetupError(f"{file}: {error}") from None
    lines = text.split("\n" if "\n" in text else "\r")
    return [_parsed(number, line, parse) for number, line in enumerate(lines, 1) if line.strip()]


def read_all(file: Path, parse: Callable[[dict[str, Any]], T]) -> list[T]:
    """Raises `SetupError` for the first faulty line."""
    items = read_lines(file, parse)
    for item in items:
        if isinstance(item, ValueError):
            raise SetupError(f"{file}: {item}")
    return good(items)


def good(items: Iterable[T | ValueError]) -> list[T]:
    return [item for item in items if not isinstance(item, ValueError)]


def print_lines(items: Iterable[object], answers: Iterator[dict[str, Any]]) -> bool:
    """`answers` has one for each good item. A faulty one gets `{"error"}`, and makes the result False."""
    all_good = True
    for item in items:
        if isinstance(item, ValueError):
            all_good = False
            print(f"Error: {item}", file=sys.stderr)
        print(json.dumps({"error": str(item)} if isinstance(item, ValueError) else next(answers)), flush=True)
    return all_good


def article_from(record: object) -> Article:
    """As ingest understands it. A string is an article's text. Raises `ValueError`."""
    document = json.dumps([{"text": record} if isinstance(record, str) else record]).encode()
    # One error page among a story's sources must not fail its whole line.
    reading = read_articles(document, error_pages=True)
    for problem in reading.errors + reading.skipped:
        raise ValueError(f"{problem.field}: {problem.message}" if problem.field else problem.message)
    if len(reading.articles) != 1 or reading.articles[0].status != "usable":
        raise ValueError("must be one usable article")
    return reading.articles[0]


def _parsed(number: int, line: str, parse: Callable[[dict[str, Any]], T]) -> T | ValueError:
    try:
        line.encode()
        record = json.loads(line.lstrip("\ufeff"), strict=False)
        if not isinstance(record, dict):
            raise ValueError("must be a JSON object, one to a line")
        return parse(record)
    except ValidationError as error:
        problem = ": ".join(filter(None, first_problem(error)))
    except UnicodeError:
        problem = "not valid UTF-8"
    except json.JSONDecodeError as error:
        problem = f"not valid JSON: {error.msg} (column {error.colno})"
    except (ValueError, RecursionError) as error:
        problem = str(error)
    return ValueError(f"line {number}: {problem}")
