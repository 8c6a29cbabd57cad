"""No input crashes a reader, or makes it work out of proportion to its size."""

import gzip
import json
import random
import re
from contextlib import suppress

import feedparser
import pytest

from newsweave.ingest.formats import Unreadable, markup, read_articles, read_interactions, read_opml
from newsweave.ingest.formats.limits import MAX_ATTRIBUTES, MAX_BASE, MAX_CATEGORIES

MANY_ATTRIBUTES = "".join(f' a{number}="1"' for number in range(MAX_ATTRIBUTES + 1))


def rss(inner="", prolog=""):
    return f"{prolog}<rss><channel><item><title>Flood</title>{inner}</item></channel></rss>".encode()


@pytest.fixture
def given_to_feedparser(monkeypatch):
    seen, parse = [], feedparser.parse
    monkeypatch.setattr(
        feedparser, "parse", lambda data, **how: seen.append(data.getvalue()) or parse(data, **how)
    )
    return seen


@pytest.mark.parametrize("filler", ["\n", " \r\n", "<!-- <a> -->\n", '<?x encoding="a"?>'])
def test_feedparser_never_sees_a_long_prolog(filler, given_to_feedparser):
    [article] = read_articles(rss(prolog='<?xml version="1.0"?>' + filler * 60_000)).articles
    assert article.title == "Flood"
    assert len(given_to_feedparser[0]) < 200


def test_feedparser_never_sees_a_run_of_open_brackets(given_to_feedparser):
    assert read_articles(rss() + b"<a" * 10_000).articles[0].title == "Flood"
    assert given_to_feedparser[0].count(b"<") < 20


@pytest.mark.parametrize(
    "name", ["a", "b", "big", "code", "em", "font", "I", "nobr", "s", "small", "strike", "strong", "tt", "u"]
)
def test_unclosed_tags_are_not_opened_again_in_each_paragraph(name, monkeypatch):
    sizes, parse = [], markup.LexborHTMLParser

    def counted(html):
        tree = parse(html)
        sizes.append(len(tree.css("*")))
        return tree

    monkeypatch.setattr(markup, "LexborHTMLParser", counted)
    html = "<p>" + "".join(f"<{name} id={number}>" for number in range(200)) + "<p>One." * 200
    assert markup.html_to_text(html).count("One.") == 200
    assert sizes[0] < 410


@pytest.mark.parametrize(
    ("inner", "message"),
    [
        (f"<description{MANY_ATTRIBUTES}/>", "attributes"),
        ("<category>a</category>" * (MAX_CATEGORIES + 1), "categories"),
        (f"<media:keywords>{'a,' * MAX_CATEGORIES}</media:keywords>", "categories"),
        (f'<description xml:base="{"a" * (MAX_BASE + 1)}"/>', "xml:base"),
    ],
    ids=range(4),
)
def test_a_feed_past_a_limit_is_refused(inner, message):
    with pytest.raises(Unreadable, match=message):
        read_articles(rss(inner))


def test_too_many_attributes_fail_their_item_and_a_long_one_does_not():
    picture = f'<p>One.<img src="data:image/png;base64,{"a/ " * 10_000}"></p>'
    reading = read_articles(json.dumps([{"text": f"<p{MANY_ATTRIBUTES}></p>"}, {"text": picture}]).encode())
    assert ([each.body for each in reading.articles], reading.errors[0].field) == (["One."], "body")


HTML = "<h2>A</h2><blockquote><p>B 10<sup>6</sup> <del>c</del></p></blockquote>[caption]D[/caption]<li>E</li>"
SEEDS = [
    rss(
        f"<description><![CDATA[{HTML}]]></description><image><title>A</title></image><wp:status>a</wp:status>"
    ),
    b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>a</id><title type="html">A</title><link href="a"/>'
    b'<source><title>B</title></source><category term="a"/></entry><deleted-entry ref="b"/></feed>',
    b'<newsItem guid="a"><itemMeta><embargoed>2030-01-01</embargoed></itemMeta><contentSet><inlineXML>'
    + HTML.encode()
    + b"</inlineXML></contentSet></newsItem>",
    b"<urlset><url><loc>https://example.org/a</loc><news><title>A</title></news></url></urlset>",
    b'<opml><body><outline xmlUrl="https://example.org/a"/></body></opml>',
    json.dumps({"id": 1, "html": HTML, "tags": [{"name": "a"}], "hasPart": [{"paywall": [1]}]}).encode(),
    json.dumps({"body": "A b", "spans": [{"kind": "heading", "start": 0, "end": 1}], "@type": "a"}).encode(),
    json.dumps({"uri": "a", "signals": ["newscontent"], "bodies": [{"value": HTML}]}).encode(),
    json.dumps(
        {"version": "jsonfeed.org", "title": "A", "items": [{"id": 1, "content_html": HTML}]}
    ).encode(),
    b'id,title,date\n1,"A, b",2024-02-01 10:00 GMT+1\n2,C,1/13/24',
    b"type\tuser\titem\ttime\nclick\t1\t2.0\t1700000000",
]
PIECES = [
    *(each for seed in SEEDS for each in re.findall(rb"<[^<>]*>|\"\w+\":|\W", seed)),
    *(
        b"\x00",
        b"\xff",
        b"\xff\xfe",
        b"\xe9",
        b"&#55357;",
        b"&#xFDD7;",
        b"\\ud800",
        b"9" * 30,
        b"null",
        b"[]",
    ),
    *(b"{}", b"\r", b"<![CDATA[", b"<!--", b"<sub>", b"<sup></sup>", b"e\xcc\x81", b' a="b"'),
]


def mutated(seed, chance):
    parts = re.findall(rb"<[^<>]*>|\w+|\W", seed)
    for _ in range(chance.randint(1, 4)):
        place = chance.randrange(len(parts))
        parts[place : place + chance.randint(0, 2)] = [chance.choice(PIECES)] * chance.choice([1, 1, 1, 20])
    data = b"".join(parts)
    return gzip.compress(data)[: chance.randint(2, 400)] if chance.random() < 0.02 else data


def check(data):
    for read in (read_interactions, read_opml):
        with suppress(Unreadable):
            read(data)
    with suppress(Unreadable):
        for article in read_articles(data).articles:
            assert article.model_validate_json(article.model_dump_json()) == article
            assert len(article.text) <= 2 * len(gzip.decompress(data) if data[:1] == b"\x1f" else data)
            assert all("\n\n" not in article.body[span.start : span.end] for span in article.spans)


@pytest.mark.parametrize("number", range(len(SEEDS)))
def test_a_damaged_document_gives_valid_articles_or_a_refusal(number):
    chance = random.Random(number)
    for _ in range(100):
        check(mutated(SEEDS[number], chance))
