"""EB-NeRD (Kruse et al. 2024). Its page-view totals count the future, so they are never read."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from newsweave.config.errors import SetupError
from newsweave.evaluation.ranking.dataset import Dataset, article, dated, logged
from newsweave.scoring.log import History, Listing
from newsweave.scoring.past import LONG_TERM_CLICKS

ROWS_AT_ONCE = 10_000
MICROSECONDS = 1e6
NEVER_EMPTY = ("article_id", "user_id", "impression_time")


def read_ebnerd(articles_file: Path, train: Path | None, test: Path) -> Dataset:
    articles, sentiments = {}, {}
    optional = ["subtitle", "category", "subcategory", "published_time", "sentiment_label"]
    for row in _rows(articles_file, ["article_id", "title"], optional):
        article_id, published = str(row["article_id"]), row.get("published_time")
        # A list of numbers, or that list as text.
        subcategories = re.findall(r"\d+", str(row.get("subcategory")))
        articles[article_id] = article(
            article_id,
            row["title"] or "",
            row.get("subtitle") or "",
            [str(row.get("category") or ""), *subcategories[:1]],
            published and published / MICROSECONDS,
        )
        if row.get("sentiment_label"):
            sentiments[article_id] = row["sentiment_label"].lower()
    earlier, later = _listings(train) if train else [], _listings(test)
    both = earlier + later
    return Dataset("EB-NeRD", dated(articles, both), logged(both), earlier, later, sentiments)


def _listings(part: Path) -> list[Listing]:
    histories = {
        row["user_id"]: History(
            _ids((row["article_id_fixed"] or [])[-LONG_TERM_CLICKS:]),
            (np.array((row["impression_time_fixed"] or [])[-LONG_TERM_CLICKS:]) / MICROSECONDS).tolist(),
        )
        for row in _rows(part / "history.parquet", ["user_id", "article_id_fixed", "impression_time_fixed"])
    }
    columns = ["impression_id", "impression_time", "user_id", "article_ids_inview"]
    return [
        Listing(
            row["impression_id"],
            row["impression_time"] / MICROSECONDS,
            sys.intern(str(row["user_id"])),
            _ids(row["article_ids_inview"]),
            _ids(row.get("article_ids_clicked")),
            histories.get(row["user_id"]),
        )
        for row in _rows(part / "behaviors.parquet", columns, ["article_ids_clicked"])
    ]


def _ids(numbers: Iterable[int] | None) -> tuple[str, ...]:
    return tuple(sys.intern(str(each)) for each in numbers or ())


def _rows(file: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """Times come as microseconds."""
    try:
        table = parquet.ParquetFile(file)
        names = table.schema_arrow.names
        if missing := [name for name in required if name not in names]:
            raise SetupError(f"{file} lacks the column {missing[0]}")
        wanted = [name for name in (*required, *optional) if name in names]
        for batch in table.iter_batches(ROWS_AT_ONCE, columns=wanted):
            if gaps := [name for name in NEVER_EMPTY if name in wanted and batch[name].null_count]:
                raise SetupError(f"{file} has rows with no {gaps[0]}")
            columns = [_in_microseconds(batch[name]) for name in wanted]
            yield from pa.record_batch(columns, names=wanted).to_pylist()
    except pa.ArrowException as error:
        raise SetupError(f"Cannot read {file}: {error}") from None


def _in_microseconds(column: Any) -> Any:
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
    if pa.types.is_timestamp(getattr(column.type, "value_type", pa.null())):
        return column.cast(pa.large_list(pa.timestamp("us")), safe=False).cast(pa.large_list(pa.int64()))
    return column
