import json
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest

from newsweave.ingest.formats import TooManyItems, Unreadable, read_articles, read_opml

URL = "https://example.org/flood"
WHEN = "2024-03-05T10:00:00Z"


def rss(*items):
    inner = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>Daily</title>{inner}</channel></rss>'.encode()


def item(title="Flood", link=URL, guid="", text=""):
    guid = guid and f'<guid isPermaLink="false">{guid}</guid>'
    return f"<title>{title}</title><link>{escape(link)}</link>{guid}<description>{escape(text)}</description>"


def atom(inner):
    return f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0">
        <title>Daily</title>{inner}</feed>""".encode()


FORMATS = {
    "rss 2": rss(item() + "<pubDate>Tue, 05 Mar 2024 05:00:00 EST</pubDate>"),
    "rss 1": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Daily</title></channel>
        <item rdf:about="{URL}">{item()}<dc:date>{WHEN}</dc:date></item></rdf:RDF>""".encode(),
    "atom": atom(
        f"""<entry xml:base="https://example.org/"><id>a</id><title>Flood</title><link href="flood"/>
        <updated>{WHEN}</updated></entry>"""
    ),
    "json feed": json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "title": "Daily",
            "items": [{"id": 1, "title": "Flood", "url": URL, "date_published": WHEN}],
        }
    ).encode(),
    "sitemap": f"""<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
        xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><url><loc>{URL}</loc><n:news>
        <n:publication><n:name>Daily</n:name></n:publication><n:title>Flood</n:title>
        <n:publication_date>{WHEN}</n:publication_date></n:news></url></urlset>""".encode(),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_article(name):
    [article] = read_articles(FORMATS[name]).articles
    assert (article.title, article.url, article.source) == ("Flood", URL, "Daily")
    assert article.published_at == datetime(2024, 3, 5, 10, tzinfo=UTC)
    with pytest.raises(TooManyItems):
        read_articles(FORMATS[name], max_items=0)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>One\n two</p><ul><li>Th<b>ree</b></li></ul>Four", "One two\n\nThree\n\nFour"),
        ("Tom&amp;#39;s &amp;amp; Ann&#8217;s", "Tom's & Ann’s"),
        ("&lt;p&gt;One&lt;/p&gt;&lt;p&gt;Two&lt;/p&gt;", "One\n\nTwo"),
        ("<p>Use &lt;table&gt; if a &lt; b.</p>", "Use <table> if a < b."),
        ("<script>x()</script><figure><img src=a><figcaption>Photo</figcaption></figure>One.", "One."),
        ('<p>One.</p> <a href="/a">Continue reading...</a>', "One."),
        ('One. <a href="/a">Read more</a>', "One."),
        ("<p>One.</p><p>Related: Another story</p><p>Two.</p>", "One.\n\nTwo."),
        ("<p>One [&#8230;]</p><p>The post Flood appeared first on Daily.</p>", "One …"),
        ("Children should read more.", "Children should read more."),
        pytest.param("word " * 5_000, ("word " * 5_000).strip(), id="a whole story"),
    ],
)
def test_a_description_becomes_clean_paragraphs(markup, expected):
    assert read_articles(rss(item(text=markup))).articles[0].text == expected


@pytest.mark.parametrize(
    ("items", "count"),
    [
        ([item(title="", link="", text="One"), item(title="", link="", text="Two")], 2),
        ([item(guid="g"), item("Vote", URL + "2", "g")], 2),
        ([item("", guid="g", text="One"), item("", guid="g", text="Two")], 2),
        ([item(link="https://example.org/"), item("Vote", "https://example.org/")], 2),
        ([item(guid="a", text="One"), item("Vote", guid="b", text="Two")], 2),
        ([item(), item(link=URL + "?utm_source=rss&fbclid=1")], 1),
        ([item("Flood worsens", guid="worsens", text="One"), item(guid="flood", text="One")], 1),
    ],
)
def test_every_distinct_article_comes_once(items, count):
    articles = read_articles(rss(*items)).articles
    assert len(articles) == len({article.id for article in articles}) == count


def test_ids_do_not_depend_on_the_order_of_items():
    items = [item(guid="g"), item("Vote", URL + "2", "g")]
    assert read_articles(rss(*items)).articles == read_articles(rss(*items[::-1])).articles[::-1]


def test_without_a_guid_the_id_outlasts_a_new_headline_and_new_tracking():
    [before] = read_articles(rss(item(link=URL + "?p=1&utm_medium=a"))).articles
    [after] = read_articles(rss(item("Flood worsens", URL + "?utm_medium=b&p=1"))).articles
    assert (before.id, before.url) == (after.id, URL + "?p=1")


def test_a_tombstone_cancels_its_entry():
    entry = "<entry><id>tag:a</id><title>Flood</title><updated>2024-03-04T00:00:00Z</updated></entry>"
    live, gone = read_articles(atom(f'{entry}<at:deleted-entry ref="tag:a" when="{WHEN}"/>')).articles
    assert (gone.id, gone.status) == (live.id, "canceled")
    assert gone.updated_at > live.updated_at


@pytest.mark.parametrize(
    ("prolog", "encoding", "charset"),
    [
        ("", "cp1252", None),
        ("", "cp1252", "latin-1"),
        ("", "utf-16", None),
        ('\n<?xml version="1.0" encoding="ISO-8859-1"?>', "cp1252", None),
        ('<?xml version="1.0" encoding="UTF-8"?>', "cp1252", "utf-8"),
    ],
)
def test_text_is_right_whatever_is_declared(prolog, encoding, charset):
    data = (prolog + rss(item("Eleição")).decode()).encode(encoding)
    assert read_articles(data, charset=charset).articles[0].title == "Eleição"


def test_a_faulty_feed_keeps_its_sound_items():
    data = rss(
        item("R&D&nbsp;cut") + "<pubDate>soon</pubDate>", item("x" * 1001, URL + "2"), "", item("Cut off")
    )
    reading = read_articles(data[:-60])
    assert [(article.title, article.published_at) for article in reading.articles] == [("R&D cut", None)]
    assert [(error.index, error.field) for error in reading.errors] == [(1, "title"), (3, None)]
    assert [problem.index for problem in reading.skipped] == [2]


@pytest.mark.parametrize("broken", ["&#55357;", "&#99999999999;", "<br>", "\x00"])
def test_broken_markup_in_one_item_loses_no_other_and_no_tombstone(broken):
    entries = f"<entry><id>a</id><title>A{broken}</title></entry><entry><id>b</id><title>B</title></entry>"
    articles = read_articles(atom(f'{entries}<at:deleted-entry ref="c"/>')).articles
    assert [article.id for article in articles] == ["a", "b", "c"]


REFUSED = {
    "expansion": (b'<!DOCTYPE rss [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>' + rss(item("&b;")), "entities"),
    "external": (b'<!DOCTYPE rss [<!ENTITY a SYSTEM "absent.txt">]>' + rss(item("&a;")), "entities"),
    "after a comment": (b'<!-- <a> --><!DOCTYPE rss [<!ENTITY a "x">]>' + rss(item("&a;")), "entities"),
    "deep": (rss("<a>" * 100_000 + "</a>" * 100_000), "nested"),
    "web page": (b"<!DOCTYPE html><html><body><p>Hello<br></body></html>", "web page"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_unsafe_or_foreign_xml_is_refused(name):
    data, message = REFUSED[name]
    with pytest.raises(Unreadable, match=message):
        read_articles(data)


def test_deeply_nested_html_fails_only_its_item():
    reading = read_articles(rss(item(text="<div>" * 50_000), item("Vote")))
    assert [article.title for article in reading.articles] == ["Vote"]
    assert [error.field for error in reading.errors] == ["body"]


def test_opml_gives_each_web_address_once():
    data = f"""<opml><body><outline text="News"><outline xmlUrl="{URL}?a=1&amp;b=2"/></outline>
        <outline xmlurl="{URL}"/><outline xmlUrl="{URL}"/><outline xmlUrl="feeds.xml"/></body></opml>"""
    assert read_opml(data.encode()) == [f"{URL}?a=1&b=2", URL]
    with pytest.raises(Unreadable, match="OPML"):
        read_opml(rss())
