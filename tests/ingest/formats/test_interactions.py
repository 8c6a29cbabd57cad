import json
from datetime import UTC, datetime

import pytest

from newsweave.ingest.formats import TooManyItems, read_interactions
from newsweave.ingest.formats.interactions import refused_part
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


GOOD, BAD = json.dumps(CLICK), json.dumps(CLICK | {"type": "like"})


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"[{GOOD},\n{BAD}, 7]", f"[{BAD}, 7]"),
        (f"{GOOD}\r\n{BAD}\r\n\r\n{GOOD}\r\noops", f"{BAD}\r\n\r\noops"),
        (f"{BAD}\r{GOOD}", f"{BAD}\n"),
        (
            'type,user_id,article_id,note\nclick,1,a,"x\ny"\nlike,1,a,"y\nz"\nclick,1,b,',
            'type,user_id,article_id,note\nlike,1,a,"y\nz"\n',
        ),
        (BAD, BAD),
    ],
)
def test_the_refused_part_is_the_document_without_its_good_items(text, left):
    assert refused_part(text, read_interactions(text.encode())[1]) == left
