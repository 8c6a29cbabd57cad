import json
from datetime import UTC, datetime

import pytest

from newsweave.ingest.formats import TooManyItems, read_interactions
from newsweave.schemas.interaction import Interaction

CLICK = {"type": "click", "reader_id": 1, "article_id": "a", "time": "2024-03-05T10:00:00Z"}
SHOWN = {"type": "impression", "reader_id": "1", "article_ids": ["a", "b"]}
EXPECTED = [
    Interaction(type="click", reader_id="1", article_id="a", time=datetime(2024, 3, 5, 10, tzinfo=UTC)),
    Interaction(type="impression", reader_id="1", article_ids=("a", "b")),
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([CLICK, SHOWN]),
        f"\ufeff{json.dumps(CLICK)}\r\n\r\n{json.dumps(SHOWN)}",
        "Type;User ID;Article ID;Article IDs;Time\nClick;1;a;;5 March 2024 10:00\nimpression;1;;a b;\n",
    ],
)
def test_each_format_gives_the_interactions(text):
    assert read_interactions(text.encode()) == (EXPECTED, [])
    with pytest.raises(TooManyItems):
        read_interactions(text.encode(), max_items=1)


def test_one_object_is_one_interaction():
    assert read_interactions(json.dumps(CLICK, indent=1).encode()) == (EXPECTED[:1], [])


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ("oops", None),
        ("7", None),
        (json.dumps(CLICK | {"type": "like"}), "type"),
        (json.dumps(CLICK | {"time": "01/02/2024"}), "time"),
        (json.dumps(CLICK | {"reader_id": "\ud800"}), "reader_id"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_kept(bad, field):
    interactions, [problem] = read_interactions(f"{bad}\n{json.dumps(CLICK)}\n{json.dumps(SHOWN)}".encode())
    assert (interactions, problem.line, problem.field) == (EXPECTED, 1, field)
