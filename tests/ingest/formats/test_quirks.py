import json
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest

from newsweave.ingest.formats import read_articles
from newsweave.ingest.formats.dates import read_date

START, END = datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 1, 1, tzinfo=UTC)
ROWS = [{"id": 1, "title": "A"}, {"id": 2, "title": "B"}]


def rss(*items):
    inner = "".join(f"<item>{item}</item>" for item in items)
    return f"""<rss xmlns:m="http://search.yahoo.com/mrss/" xmlns:dcterms="http://purl.org/dc/terms/">
        <channel>{inner}</channel></rss>"""


def only(document):
    [article] = read_articles(document.encode()).articles
    return article


def media(kind):
    return f'<m:content type="{kind}"><m:description type="plain">Caption.</m:description></m:content>'


@pytest.mark.parametrize(
    ("inner", "abstract"),
    [
        ("<description>One.</description>" + media("image/png"), "One."),
        (media("image/png") + "<description>One.</description>", "One."),
        ("<m:description/><description>One.</description>", "One."),
        (media("image/png"), ""),
        (media("video/mp4") + "<description>One.</description>", "One."),
        (media("video/mp4"), "Caption."),
    ],
)
def test_a_caption_is_text_only_for_a_recording_without_any(inner, abstract):
    article = only(rss(f"<title>Flood</title>{inner}"))
    assert (article.abstract, article.body) == (abstract, "")


@pytest.mark.parametrize(
    ("other", "main"), [("teaser", "main"), ("teaser", ""), ("promo", "main"), ("", "role:main")]
)
def test_the_main_body_of_a_wire_item_wins(other, main):
    bodies = [
        {"role": other, "contentType": "text/html", "value": "Part."},
        {"role": main, "value": "Whole."},
    ]
    assert only(json.dumps({"uri": "urn:a", "bodies": bodies})).body == "Whole."


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("One &amp;amp; two &lt;b&gt;bold&lt;/b&gt; text.", "One & two bold text."),
        ('&lt;span class="a"&gt;&lt;em&gt;One&lt;/em&gt;&lt;/span&gt; &lt;dialog&gt;', "One <dialog>"),
        ("<p>Write &lt;b&gt;bold&lt;/b&gt;.</p>", "Write <b>bold</b>."),
        ("Put it between &lt;b&gt; and &lt;/b&gt;.", "Put it between <b> and </b>."),
        ("The &lt;b&gt; tag.", "The <b> tag."),
    ],
)
def test_tags_escaped_twice_go_and_quoted_ones_stay(markup, text):
    assert only(rss(f"<description>{escape(markup)}</description>")).text == text


@pytest.mark.parametrize(("zone", "winter_hour"), [("ET", 15), ("CT", 16), ("MT", 17), ("PT", 18)])
def test_an_american_region_follows_summer_time(zone, winter_hour):
    assert read_date(f"Mon, 05 Feb 2024 10:00:00 {zone}", exact=True).hour == winter_hour
    assert read_date(f"2024-07-05 10:00 {zone}").hour == winter_hour - 1


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Новости дня в Москве и области", "windows-1251"),
        ("Новости дня в Москве и области. " * 20 + "Всё", "windows-1251"),
        ("Καλημέρα από την Αθήνα", "windows-1253"),
        ("東京で大雨が降りました。", "shift_jis"),
    ],
    ids=lambda value: value[:12],
)
def test_another_script_is_read_with_or_without_a_declaration(title, encoding):
    data = rss(f"<title>{title}</title>").encode(encoding)
    declared = f'<?xml version="1.0" encoding="{encoding}"?>'.encode() + data
    for document, charset in [(data, encoding), (declared, None), (declared, "utf-8"), (data, None)]:
        assert read_articles(document, charset=charset).articles[0].title == title


def test_a_declared_encoding_is_not_doubted():
    title = "Żółta łódź płynie po Wiśle już dziś"
    data = ('<?xml version="1.0" encoding="ISO-8859-2"?>' + rss(f"<title>{title}</title>")).encode(
        "iso-8859-2"
    )
    assert read_articles(data, charset="utf-8").articles[0].title == title


@pytest.mark.parametrize("title", ["It’s £5 — “fine”", "Hyvää päivää, sää on kylmä", "L'été à Noël, déjà"])
def test_western_text_needs_no_declaration(title):
    assert read_articles(rss(f"<title>{title}</title>").encode("cp1252")).articles[0].title == title


@pytest.mark.parametrize("charset", ["utf8mb4", "binary", "hex", ""])
@pytest.mark.parametrize("document", [rss("<title>Café</title>"), '{"title": "Café"}', "title\nCafé"])
def test_an_unknown_charset_is_ignored(document, charset):
    assert read_articles(document.encode(), charset=charset).articles[0].title == "Café"


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("2001-01-01/2002-01-01", (START, END, "usable")),
        ("../2002-01-01T00:00:00Z", (None, END, "usable")),
        ("2001-01-01/", (START, None, "usable")),
        ("start=2001-01-01; end=2002-01-01; scheme=W3C-DTF", (START, END, "usable")),
        ("2001-01-01/soon", (START, None, "withheld")),
    ],
)
def test_a_period_of_validity_is_kept(period, expected):
    article = only(rss(f"<title>Flood</title><dcterms:valid>{period}</dcterms:valid>"))
    assert (article.embargo_until, article.expires_at, article.status) == expected


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("status", "trash", "canceled"),
        ("status", "future", "withheld"),
        ("status", "auto-draft", "withheld"),
        ("updated_at", "0000-00-00 00:00:00", None),
        ("published_at", "-0001-11-30T00:00:00", None),
        ("expires_at", 0, None),
    ],
)
def test_a_database_value_is_read_as_meant(field, value, expected):
    assert getattr(only(json.dumps({"id": 1, "title": "A", field: value})), field) == expected


@pytest.mark.parametrize(("embargo", "status"), [("0000-00-00", "usable"), ("00:00", "withheld")])
def test_only_a_null_date_is_no_embargo(embargo, status):
    assert only(json.dumps({"title": "A", "embargo": embargo})).status == status


@pytest.mark.parametrize(
    "faulty",
    [
        "<title>A</title><description><![CDATA[Text</description>",
        "<title>A</title><description><![CDATA[Text",
        "<title><![CDATA[A</title><description><![CDATA[Text]]></description>",
    ],
)
@pytest.mark.parametrize("after", ["Text", "<![CDATA[Text]]>", "<![CDATA[Text"])
def test_an_unclosed_cdata_section_loses_no_item(faulty, after):
    data = rss(faulty, f"<title>B</title><description>{after}</description>").encode()
    assert [(one.title, one.text) for one in read_articles(data).articles] == [("A", "Text"), ("B", "Text")]


def test_an_unclosed_cdata_section_loses_no_tombstone():
    feed = """<feed xmlns:at="http://purl.org/atompub/tombstones/1.0">
        <entry><id>a</id><title><![CDATA[A</title></entry><at:deleted-entry ref="b"/></feed>"""
    assert [article.status for article in read_articles(feed.encode()).articles] == ["usable", "canceled"]


@pytest.mark.parametrize(
    ("document", "titles"),
    [
        ({"Articles": ROWS}, ["A", "B"]),
        ({"Response": {"RESULTS": ROWS}}, ["A", "B"]),
        ({"id": "e", "title": "Export", "description": "All", "items": ROWS}, ["A", "B"]),
        ({"id": "e", "title": "Export", "items": []}, []),
        ({"id": "e", "title": "Story", "data": [{"year": 2024}]}, ["Story"]),
        ({"id": "e", "title": "Story", "text": "One.", "items": ROWS}, ["Story"]),
    ],
)
def test_an_envelope_is_told_from_an_article(document, titles):
    reading = read_articles(json.dumps(document).encode())
    assert ([article.title for article in reading.articles], reading.errors) == (titles, [])
