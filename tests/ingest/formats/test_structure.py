import json
from xml.sax.saxutils import escape

import pytest

from newsweave.config.ingest import SourceRights
from newsweave.ingest.formats import read_articles
from newsweave.ingest.formats.exact import read_exact
from newsweave.ingest.rights import restricted
from newsweave.schemas.article import MAX_SPANS, Article, Span

STORY = """<h2>The pier</h2><p>A post read:</p>
    <blockquote class="twitter-tweet"><p>He stole it.</p><ul><li>All of it.</li></ul></blockquote>
    <p>There is no evidence.</p><ol><li>Closed</li></ol><p class="wp-caption-text">The pier in May</p>"""
PARTS = [
    ("heading", "The pier"),
    ("quotation", "He stole it."),
    ("quotation", "All of it."),
    ("list_item", "Closed"),
    ("caption", "The pier in May"),
]
FORMS = {
    "export": lambda html: json.dumps({"id": "a", "body": html}),
    "ninjs": lambda html: json.dumps({"uri": "urn:a", "headline": "Pier", "body_html": html}),
    "json feed": lambda html: json.dumps(
        {"version": "https://jsonfeed.org/version/1", "items": [{"id": "a", "content_html": html}]}
    ),
    "rss": lambda html: (
        f"<rss><channel><item><description>{escape(html)}</description></item></channel></rss>"
    ),
    "newsml": lambda html: (
        f'<newsItem guid="a"><contentSet><inlineXML><body>{html}</body></inlineXML></contentSet></newsItem>'
    ),
}


def read(form, html):
    [article] = read_articles(FORMS[form](html).encode()).articles
    return article


def parts(article):
    return [(span.kind, article.body[span.start : span.end]) for span in article.spans]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("head", ["", "<p>EMBARGOED UNTIL 10:00 GMT, 5 March 2030</p>"])
def test_each_format_keeps_the_structure(form, head):
    assert parts(read(form, head + STORY)) == PARTS


@pytest.mark.parametrize("form", ["ninjs", "json feed", "rss", "newsml"])
def test_spans_follow_the_text_when_notes_are_cut(form):
    html = "<p>Editor's note: call.</p><p>Same.</p><blockquote>One. (Eds: adds) Two.<br/>Same.</blockquote>"
    article = read(form, html)
    assert article.body == "Same.\n\nOne. Two.\n\nSame."
    assert [(span.start, span.end) for span in article.spans] == [(7, 16), (18, 23)]


def test_an_article_that_was_read_once_keeps_its_spans():
    article = read("export", STORY)
    line = article.model_dump_json().encode()
    assert read_exact(line, 1).articles == read_articles(line).articles == [article]


def test_spans_that_a_sender_gives_are_checked():
    def given(**span):
        return read_articles(json.dumps({"body": " One.\r\n\r\nTwo.", "spans": [span]}).encode())

    assert parts(given(kind="quotation", start=9, end=13).articles[0]) == [("quotation", "Two.")]
    assert given(kind="quotation", start=9, end=14).errors[0].field == "spans"
    assert given(label="PERSON", start=1, end=4).articles[0].spans == ()
    with pytest.raises(ValueError, match="inside the body"):
        Article(id="a", body="One.", spans=(Span(kind="heading", start=0, end=5),))


def test_spans_go_with_the_body():
    assert restricted(read("export", STORY), {"*": SourceRights(use="link")}).spans == ()


def test_of_too_many_spans_the_quotations_are_kept():
    article = read("export", "<li>x</li>" * 2 * MAX_SPANS + "<blockquote>Last.</blockquote>")
    assert (len(article.spans), parts(article)[-1]) == (MAX_SPANS, ("quotation", "Last."))


@pytest.mark.parametrize("form", ["export", "rss"])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("It will cut <del>400</del> <ins>40</ins> jobs.", "It will cut 40 jobs."),
        ("On <s>Monday</s><strike>Friday</strike> Tuesday.", "On Tuesday."),
        ('<p>Now <span style="text-decoration: line-through">£9</span>£5.</p>', "Now £5."),
        ("It holds 10<sup>6</sup> litres.", "It holds 10⁶ litres."),
        ("10<sup>-3</sup> g of CO<sub>2</sub> in 5km<sup>2</sup>", "10⁻³ g of CO₂ in 5km²"),
        ("10<sup>2.5</sup>, <sup>14</sup>C, 1<sup>1</sup>/<sub>2</sub>", "10^(2.5), ¹⁴C, 1¹/₂"),
        ("The 1<sup>st</sup> and the 2<sup>e</sup>.", "The 1st and the 2e."),
        ('It cut 40<sup><a href="#n2">2</a></sup> jobs.', "It cut 40 jobs."),
        ('It cut 40<a href="#n2"><sup>2</sup></a> jobs.', "It cut 40 jobs."),
        ('It cut 40<a href="#footnote-2">2</a> jobs.', "It cut 40 jobs."),
        (
            "It cut 40<sup>[2]</sup> jobs<sup>3</sup> in 2019<sup>4</sup>.<sup>5,6</sup>",
            "It cut 40 jobs in 2019.",
        ),
        ("It cut 40<sup>1</sup> jobs.<sup>*</sup>", "It cut 40 jobs."),
    ],
)
def test_struck_raised_and_lowered_text_means_what_it_did(form, html, text):
    assert read(form, html).text == text
