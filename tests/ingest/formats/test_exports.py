import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsweave.ingest.formats import TooManyItems, Unreadable, read_articles
from newsweave.schemas.article import Article

TABLE = (
    'id,title,text,date\n7,Café opens,"It opened, at last.",2024-02-01\n8,River rises,It rose.,2024-03-25\n'
)
ROWS = [
    {"id": 7, "title": "Café opens", "text": "It opened, at last.", "date": "2024-02-01"},
    {"id": 8, "title": "River rises", "text": "It rose.", "date": "2024-03-25"},
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
EXPECTED = [
    Article(
        id="7", title="Café opens", body="It opened, at last.", published_at=datetime(2024, 2, 1, tzinfo=UTC)
    ),
    Article(id="8", title="River rises", body="It rose.", published_at=datetime(2024, 3, 25, tzinfo=UTC)),
]
SAME_EXPORT = {
    "csv": TABLE.encode(),
    "byte order mark": TABLE.encode("utf-8-sig"),
    "utf-16": TABLE.encode("utf-16"),
    "windows-1252": TABLE.encode("cp1252"),
    "gzip": gzip.compress(TABLE.encode()),
    "crlf": TABLE.replace("\n", "\r\n").encode(),
    "semicolons": TABLE.replace(",", ";").replace("; at", ", at").encode(),
    "tabs": TABLE.replace(",", "\t").replace("\t at", ", at").encode(),
    "other headers": TABLE.replace("id,title,text,date", "ID,Headline,Body,Published At").encode(),
    "title and empty rows": ("News export,,,\n\n" + TABLE.replace("\n8", "\n,,,\n\n8")).encode(),
    "ids as decimals": TABLE.replace("\n7", "\n7.0").encode(),
    "day first": TABLE.replace("2024-02-01", "01/02/2024").replace("2024-03-25", "25/03/2024").encode(),
    "month first": TABLE.replace("2024-02-01", "2/1/24").replace("2024-03-25", "3/25/24").encode(),
    "array": json.dumps(ROWS, indent=2).encode(),
    "envelope": json.dumps({"status": "ok", "response": {"results": ROWS}}).encode(),
    "lines": LINES.encode(),
    "lines ending in cr": LINES.replace("\n", "\r").encode(),
}


def read_one(**record):
    return read_articles(json.dumps(record).encode())


@pytest.mark.parametrize("name", SAME_EXPORT)
def test_an_export_reads_the_same_however_it_was_saved(name):
    reading = read_articles(SAME_EXPORT[name])
    assert (reading.articles, reading.errors) == (EXPECTED, [])


@pytest.mark.parametrize("name", SAME_EXPORT)
def test_more_items_than_allowed_refuses_the_document(name):
    assert len(read_articles(SAME_EXPORT[name], max_items=2).articles) == 2
    with pytest.raises(TooManyItems):
        read_articles(SAME_EXPORT[name], max_items=1)


@pytest.mark.parametrize(
    ("record", "field", "expected"),
    [
        ({"title": "<b>x</b> & a < b"}, "title", "<b>x</b> & a < b"),
        ({"text": "AT&amp;T <b>x</b>\n  next"}, "body", "AT&amp;T <b>x</b>\n  next"),
        ({"text": "<p>One &amp; two</p><p>Three</p>"}, "body", "One & two\n\nThree"),
        ({"title": "a\x00b"}, "title", "ab"),
        ({"lead": "First."}, "abstract", "First."),
        ({"text": "second", "body": "first"}, "body", "first"),
        ({"url": "javascript:alert(1)"}, "url", None),
        ({"story": "Floods", "topic": "Weather"}, "category", None),
        ({"source": {"name": "Daily"}}, "source", "Daily"),
        ({"date": "NULL"}, "published_at", None),
        ({"related_ids": [1, "b"]}, "related_ids", ("1", "b")),
        ({"status": "Draft"}, "status", "withheld"),
        ({"published": False, "published_at": "2024-02-01"}, "status", "withheld"),
        ({"Published": "FALSE"}, "status", "withheld"),
        ({"isPublished": 0}, "status", "withheld"),
        ({"published": True, "date": "2024-02-01"}, "status", "usable"),
        ({"published": "0"}, "status", "usable"),
        ({"embargo_until": "after the speech"}, "status", "withheld"),
        ({"embargo_until": {"until": "noon"}}, "status", "withheld"),
        ({"embargoed": False}, "status", "usable"),
        ({"id": "a", "status": "cancelled", "date": "never"}, "status", "canceled"),
        ({"category": "Opinion"}, "opinion", True),
        ({"category": "Opinion polls"}, "opinion", False),
        ({"url": "https://example.org/opinion/tax"}, "opinion", True),
        ({"title": "Op-ed: Tax the moon"}, "opinion", True),
        ({"title": "Opinion-poll lead narrows"}, "opinion", False),
        ({"category": "Opinion", "opinion": False}, "opinion", False),
    ],
)
def test_a_field_is_read_as_meant(record, field, expected):
    [article] = read_one(**{"title": "Title"} | record).articles
    assert getattr(article, field) == expected


@pytest.mark.parametrize(
    ("head", "bad", "message"),
    [
        (
            b"id,title,date\n1,A,\n",
            b"2,B,01/02/2024",
            "line 3: published_at: '01/02/2024' could be day first",
        ),
        (b"id,title,date\n1,A,\n", b"2,B,45323", "line 3: published_at: '45323' is a spreadsheet's"),
        (b"id,title\n1,A\n", b"2,B,C", "line 3: has 3 cells for 2 columns"),
        (b"id,title\n1,A\n", b'2,"B', "line 3: a quote is not closed"),
        ("id,title\n1,Été\n".encode(), b"2,Caf\xe9", "line 3: title: is not valid UTF-8"),
        (b"id,title\n1,A\n", b"1.2E+17,B", "line 3: id: a spreadsheet rounded"),
        pytest.param(b"id,text\n1,A\n", b"2," + b"x" * 200_001, "line 3: body: String should", id="long"),
        (b'{"id": 1, "title": "A"}\n', b'{"id": 2, "title', "line 2: not valid JSON"),
        (b'{"id": 1, "title": "A"}\n', b"[2]", "line 2: must be a JSON object"),
        (b'{"id": 1, "title": "A"}\n', b'{"title": ["B"]}', "line 2: title: must be text"),
        (
            '{"id": 1, "title": "Été"}\n'.encode(),
            b'{"text": "<p>\xe9</p>"}',
            "line 2: body: is not valid UTF-8",
        ),
        (b'{"id": 1, "title": "A"}\n', b'{"id": 2}', "line 2: an article needs a title"),
    ],
)
def test_a_bad_item_is_named_and_the_rest_are_kept(head, bad, message):
    last = b'{"id": 3, "title": "C"}' if head.startswith(b"{") else b"3,C"
    reading = read_articles(head + bad + b"\n" + last)
    assert [article.id for article in reading.articles] == ["1", "3"]
    assert [str(error)[: len(message)] for error in reading.errors] == [message]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"Dear editor,\nhello", "not a feed"),
        (b'[\n{"title": "A"}\n{"title": "B"}\n]', "line 3: not valid JSON"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_an_unreadable_document_says_why(data, message):
    with pytest.raises(Unreadable, match=message):
        read_articles(data)


def test_a_declared_charset_is_used():
    assert read_articles(TABLE.encode("cp1252"), charset="windows-1252").articles == EXPECTED


def test_derived_ids_repeat_for_one_article_and_differ_between_two():
    ids = [read_one(url="https://example.org/live", text=text).articles[0].id for text in ("A", "A", "B")]
    assert ids[0] == ids[1] != ids[2]


KEYS = st.sampled_from(
    ["id", "title", "text", "date", "url", "version", "status", "embargoed", "category", "related", "uri",
     "headlines", "bodies", "value", "role", "genre", "name", "versioncreated", "type"]
)  # fmt: skip
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=[])),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=6), min_size=2, max_size=4))
def test_every_record_is_accounted_for(records):
    reading = read_articles(json.dumps(records).encode())
    assert len(reading.articles) + len(reading.skipped) + len(reading.errors) == len(records)
