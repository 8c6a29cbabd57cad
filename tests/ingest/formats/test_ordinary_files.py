"""Files as content systems, wires, spreadsheets and people write them."""

import gzip
import json

import pytest

from newsweave.ingest.formats import Unreadable, read_articles, read_interactions, read_opml
from newsweave.ingest.formats.decoding import MAX_UNPACKED_BYTES

WHEN = "2030-03-05T10:00:00+00:00"
SITEMAP = b"<urlset><url><loc>https://example.org/a</loc><news><title>Flood</title></news></url></urlset>"


def rss(*items):
    inner = "".join(f"<item>{item}</item>" for item in items)
    return f"""<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:media="http://search.yahoo.com/mrss/"
        xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{inner}</channel></rss>"""


def read(document):
    return read_articles((document if isinstance(document, str) else json.dumps(document)).encode())


def only(document):
    [article] = read(document).articles
    return article


def post(inner):
    return rss(f"<title>Otters</title><wp:post_type>post</wp:post_type>{inner}")


@pytest.mark.parametrize(
    "document",
    [
        *(
            post(f"<wp:status><![CDATA[{each}]]></wp:status>")
            for each in ("draft", "private", "trash", "future")
        ),
        post("<wp:status>publish</wp:status><wp:post_password>x</wp:post_password>"),
        rss("<description>There is no excerpt because this is a protected post.</description>"),
        {"title": "Otters", "status": "publish", "content": {"rendered": "", "protected": True}},
        {"title": "Otters", "status": "publish", "password": "x"},
        {"title": "Otters", "draft": True},
        {"title": "Otters", "visibility": "private"},
        "ID,post_title,post_status\n1,Otters,draft",
    ],
    ids=range(11),
)
def test_a_post_that_is_not_public_is_withheld(document):
    assert only(document).status == "withheld"


def test_a_wordpress_export_gives_its_published_posts_in_paragraphs():
    text = '<content:encoded><![CDATA[One <a href="/a">link</a>.\n\nTwo.]]></content:encoded>'
    article = only(post(f"{text}<wp:status>publish</wp:status><wp:post_password></wp:post_password>"))
    assert (article.status, article.body) == ("usable", "One link.\n\nTwo.")
    assert read(post("").replace(">post<", ">attachment<")).articles == []


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('[gallery columns="3" ids="71,72"] Otters are back.', "Otters are back."),
        ('[caption id="a"]<img src="a"> An otter[/caption]Otters are back.', "Otters are back."),
        ("[vc_row][quote]Otters are back.[/quote][embed]https://example.org/v[/embed]", "Otters are back."),
        ("[They] are [sic] back [odds ratio=2] [video].", "[They] are [sic] back [odds ratio=2] [video]."),
    ],
)
def test_shortcodes_go_and_an_editors_brackets_stay(html, text):
    assert only(rss(f"<description><![CDATA[{html}]]></description>")).text == text
    assert only({"content": {"rendered": html}}).text == text


@pytest.mark.parametrize(
    "document",
    [
        {"title": "A", "date": "2030-03-05T05:00:00", "date_gmt": "2030-03-05T10:00:00"},
        {"title": "A", "date": "Tue Mar 05 2030 11:00:00 GMT+0100 (Central European Standard Time)"},
        {"title": "A", "date": "Tue, 5 Mar 2030 05:00:00 -0500 (EST)"},
    ],
)
def test_a_date_is_read_in_its_zone(document):
    assert only(document).published_at.isoformat() == WHEN


@pytest.mark.parametrize("text", [{"html": "<p>Back.</p>"}, {"html": None, "plaintext": "Back."}])
def test_ghost_gives_its_posts_with_their_text(text):
    posts = {"posts": [{"id": "g1", "title": "Otters"} | text]}
    for document in (posts, {"db": [{"meta": {}, "data": posts}]}, {"meta": {}, "data": posts}):
        assert (only(document).id, only(document).body) == ("g1", "Back.")


def test_like_headlines_with_one_guid_and_link_are_several_articles():
    item = "<title>Flood warning for {}</title><guid>same</guid><link>https://example.org/warn</link>"
    articles = read(rss(*map(item.format, ("Ostrand", "Tarnby", "Kelsund")))).articles
    assert len({article.id for article in articles}) == 3


@pytest.mark.parametrize("name", ["image", "photo", "media:content"])
def test_a_pictures_words_are_not_the_articles(name):
    words = "<title>Mill</title><link>https://example.org/m.jpg</link><description>By Ann</description>"
    picture = f"<{name}>{words}</{name}>"
    own = "<title>Mill to close</title><link>https://example.org/a</link><description>In May.</description>"
    for item in (own + picture, picture + own):
        article = only(rss(item))
        assert (article.title, article.text, article.url) == (
            "Mill to close",
            "In May.",
            "https://example.org/a",
        )


@pytest.mark.parametrize("delimiter", "\t,")
def test_a_title_may_begin_with_a_quotation_mark(delimiter):
    table = 'id|title|text\n1|"We will rebuild" the pier|One.\n2|"Quoted"|"Two\nlines."'.replace(
        "|", delimiter
    )
    assert [(each.title, each.body) for each in read(table).articles] == [
        ('"We will rebuild" the pier', "One."),
        ("Quoted", "Two\nlines."),
    ]


def test_an_open_quote_between_tabs_swallows_no_row():
    table = 'id\ttitle\n1\t"We will rebuild\n2\tA screen of 12"\n'
    assert [each.title for each in read(table).articles] == ['"We will rebuild', 'A screen of 12"']


def test_a_gzipped_sitemap_is_read_within_a_bound():
    assert read_articles(gzip.compress(SITEMAP)).articles[0].title == "Flood"
    with pytest.raises(Unreadable, match="unpacks to more"):
        read_articles(gzip.compress(SITEMAP + b" " * MAX_UNPACKED_BYTES, 1))
    with pytest.raises(Unreadable, match="cut off"):
        read_articles(gzip.compress(SITEMAP)[:-12])


def ap(**fields):
    item = {"uri": "https://api.ap.org/media/v/content/1", "headline": "Flood", "signals": ["newscontent"]}
    return {name: value for name, value in (item | fields).items() if value is not None}


def test_the_aps_embargo_ends_at_its_time():
    article = only(ap(pubstatus="embargoed", embargoed=WHEN))
    assert (article.status, article.embargo_until.isoformat()) == ("usable", WHEN)
    assert only(ap(pubstatus="embargoed")).status == "withheld"


@pytest.mark.parametrize("signals", [None, [], ["explicitcontent"]])
def test_without_the_aps_signal_only_a_withdrawal_is_taken(signals):
    assert "newscontent" in read(ap(signals=signals)).skipped[0].message
    assert only(ap(signals=signals, pubstatus="canceled")).status == "canceled"


@pytest.mark.parametrize(("signal", "count"), [("", 0), ('<signal qcode="apsig:newscontent"/>', 1)])
def test_the_aps_signal_counts_in_newsml_too(signal, count):
    item = f'<newsItem guid="tag:ap.org,2011:1"><itemMeta><title>Flood</title>{signal}</itemMeta></newsItem>'
    assert len(read(item).articles) == count


@pytest.mark.parametrize(
    "text",
    [
        "feedback_type,user_id,item_id,time_stamp\nclick,ada,101,2026-01-29 07:01",
        "id,type,reader_id,article_id\ne1,click,ada,101.0",
        "Event;User;Article IDs;Position\nClick;ada;101.0;NULL",
        '{"eventType": "Click", "userId": "ada", "itemId": 101}',
    ],
)
def test_a_click_is_read_under_other_names(text):
    [click], errors = read_interactions(text.encode())
    assert (click.type, click.reader_id, click.articles, errors) == ("click", "ada", ("101",), [])


def test_a_click_on_a_rounded_id_is_refused():
    assert read_interactions(b"type,reader_id,article_id\nclick,ada,1.2E+17")[1][0].field == "article_id"


@pytest.mark.parametrize("title", ["R&D", "a < b", 'The "Post"', "A&nbsp;B"])
def test_a_faulty_opml_file_gives_its_feeds_unless_it_is_cut_off(title):
    url = "https://example.org/a?c=1&copy=2&format=rss"
    opml = f'<opml><title>Mine</title><body><outline text="{title}" xmlUrl="{url}"/></body></opml>'
    assert read_opml(opml.encode()) == [url]
    with pytest.raises(Unreadable):
        read_opml(opml[:-20].encode())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('// Exported today\n[\n {"title": "A"}\n]', "line 1: .* remove the comment"),
        ('```json\n[\n {"title": "A"}\n]\n```', "line 1: .* Markdown fence"),
        ('[\n {"title": "A"},\n]', "line 3: .* remove the comma"),
    ],
)
def test_edited_json_is_refused_with_the_fix(text, message):
    with pytest.raises(Unreadable, match=message):
        read(text)


def test_decomposed_accents_are_composed():
    article = only({"title": "Cafe\u0301", "text": "<p>E\u0301te\u0301</p><blockquote>La\u0300</blockquote>"})
    assert (article.title, article.body, article.spans[0].start) == ("Café", "Été\n\nLà", 5)
