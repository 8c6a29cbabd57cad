import json

import pytest

from newsweave.ingest.forgetting import naming
from newsweave.ingest.formats import read_articles
from newsweave.ingest.refused_items import refused_articles

GOOD = {"id": "good", "title": "Harbour reopens"}
BAD = {"id": "bad", "title": "Budget passes", "version": "soon"}
LONG = "Budget passes " * 100
RSS = "<item><guid>{}</guid><title>{}</title></item>".format
ATOM = "<entry><id>{}</id><title>{}</title></entry>".format


@pytest.mark.parametrize(
    "document",
    [
        json.dumps([GOOD, BAD, GOOD]),
        json.dumps([GOOD, BAD], indent=2),
        json.dumps({"status": "ok", "data": {"articles": [BAD, GOOD]}}),
        f"{json.dumps(GOOD)}\n{json.dumps(BAD)}\n",
        f"{json.dumps(GOOD)}\n{json.dumps(BAD)[:-5]}\n{json.dumps(GOOD)}",
        'id;title;version\r\ngood;"Harbour\r\nreopens";1\r\nbad;Budget passes;soon\r\n',
        f"<rss><channel><title>News</title>{RSS('good', GOOD['title'])}{RSS('bad', LONG)}</channel></rss>",
        f"<feed xmlns='http://www.w3.org/2005/Atom'>{ATOM('bad', LONG)}{ATOM('good', GOOD['title'])}</feed>",
    ],
)
def test_a_letter_keeps_the_faulty_item_and_nothing_of_the_good_ones(document):
    kept = refused_articles(document, read_articles(document.encode()))
    assert "Budget passes" in kept
    assert "Harbour" not in kept


@pytest.mark.parametrize(
    ("name", "payload", "is_named"),
    [
        ("ana", '{"reader_id": "ana", "type"', True),
        ("ana", "type,reader_id\r\nlike,ana\r\n", True),
        ("17", '{"id": 17}', True),
        ("zoë/1", r'{"id":"zo\u00eb\/1"}', True),
        ("a?b&c", "<guid>a?b&amp;c</guid>", True),
        ("tag:1", "<id>\n    tag:1\n  </id>", True),
        ("ana", '{"reader_id": "banana"}', False),
        ("17", '{"id": "2017", "title": "At 17 she won"}', False),
    ],
)
def test_an_id_is_found_only_as_a_whole_value(name, payload, is_named):
    assert bool(naming([name]).search(payload)) == is_named
