import json
from datetime import UTC, datetime

import pytest

from newsweave.ingest.formats import Unreadable, read_articles

WHEN = "2024-03-05T10:00:00Z"
INSTANT = datetime(2024, 3, 5, 10, tzinfo=UTC)
STORY = "<p>The river rose.</p><p>Roads closed.</p>"
TEXT = "The river rose.\n\nRoads closed."


def newsml(meta="", content="", body=STORY, kind="text", title="Flood", version=2):
    return f"""<newsMessage xmlns="http://iptc.org/std/nar/2006-10-01/"><itemSet>
        <newsItem guid="urn:a" version="{version}"><itemMeta><itemClass qcode="ninat:{kind}"/>
        <versionCreated>{WHEN}</versionCreated>{meta}</itemMeta>
        <contentMeta><headline>{title}</headline>{content}</contentMeta><contentSet><inlineXML>
        <h:html xmlns:h="http://www.w3.org/1999/xhtml"><h:head><h:title/></h:head><h:body>{body}</h:body></h:html>
        </inlineXML></contentSet></newsItem></itemSet></newsMessage>""".encode()


def ninjs(**fields):
    return json.dumps(
        {"uri": "urn:a", "version": "2", "headline": "Flood", "versioncreated": WHEN} | fields
    ).encode()


@pytest.mark.parametrize(
    "data",
    [
        newsml(),
        newsml(
            body=f"<nitf><body.head><byline>Ann</byline></body.head><body.content>{STORY}</body.content></nitf>"
        ),
        ninjs(body_html=STORY),
        ninjs(body_text="The river\nrose.\n   Roads closed."),
        ninjs(type="composite", bodies=[{"contenttype": "text/html", "value": f"<h1>Flood</h1>{STORY}"}]),
        b'{"data": {"item": %s}}' % ninjs(body_xhtml=STORY),
        json.dumps(
            {
                "uri": "urn:a",
                "version": "2",
                "versionCreated": WHEN,
                "headlines": [{"role": "sub", "value": "Wet"}, {"role": "main", "value": "Flood"}],
                "bodies": [{"contentType": "text/plain", "value": TEXT}],
            }
        ).encode(),
    ],
    ids=["newsml", "nitf", "ninjs 1", "wrapped text", "ninjs 2", "envelope", "ninjs 3"],
)
def test_each_dialect_gives_the_article(data):
    [article] = read_articles(data).articles
    assert (article.id, article.title, article.body) == ("urn:a", "Flood", TEXT)
    assert (article.version, article.updated_at) == (2, INSTANT)


NOTES = {
    "correction": newsml(
        title="CORRECTED-UPDATE 1-Flood", body=f"<p>(Corrects day in paragraph 2)</p>{STORY}"
    ),
    "byline and sign-off": newsml(
        body=f"<p>By Ann Lee</p>{STORY}<p>(Reporting by Ann Lee; Editing by Bo)</p>"
    ),
    "ednote": newsml(meta="<edNote>Call Ann</edNote>"),
    "constraint": newsml(content='<description pubconstraint="x:nonpublic">Call Ann</description>'),
    "notepad": ninjs(
        body_html=f'{STORY}<section class="notepad"><p>Call Ann</p></section>', ednote="Call Ann"
    ),
    "marked in the text": ninjs(body_text=f"{TEXT}\n\nThe following is not for publication\n\nCall Ann"),
}


@pytest.mark.parametrize("name", NOTES)
def test_notes_to_editors_are_not_text(name):
    [article] = read_articles(NOTES[name]).articles
    assert (article.title, article.text) == ("Flood", TEXT)


@pytest.mark.parametrize(
    ("data", "field", "expected"),
    [
        (newsml('<pubStatus qcode="stat:canceled"/>'), "status", "canceled"),
        (newsml('<pubStatus qcode="stat:canceled"/>'), "body", ""),
        (newsml('<pubStatus qcode="stat:withheld"/>'), "status", "withheld"),
        (newsml(f"<embargoed>{WHEN}</embargoed>"), "embargo_until", INSTANT),
        (newsml("<embargoed/>"), "status", "withheld"),
        (newsml(f"<expires>{WHEN}</expires>"), "expires_at", INSTANT),
        (newsml(content='<genre qcode="genre:Opinion"/>'), "opinion", True),
        (ninjs(pubstatus="canceled", type="advisory"), "status", "canceled"),
        (ninjs(pubStatus="withheld"), "status", "withheld"),
        (ninjs(pubstatus="unheard-of"), "status", "withheld"),
        (ninjs(embargoed=WHEN), "embargo_until", INSTANT),
        (ninjs(embargoedUntil=WHEN), "embargo_until", INSTANT),
        (ninjs(embargoed="after the speech"), "status", "withheld"),
        (ninjs(expires=WHEN), "expires_at", INSTANT),
        (ninjs(uri="https://example.org/a?qt=x&et=1a"), "id", "https://example.org/a"),
    ],
    ids=lambda value: "item" if isinstance(value, bytes) else str(value),
)
def test_what_governs_an_item_is_kept(data, field, expected):
    [article] = read_articles(data).articles
    assert getattr(article, field) == expected


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("picture", newsml(kind="picture")),
        ("package", newsml().replace(b"newsItem", b"packageItem")),
        ("advisory", newsml(title="ADVISORY-Flood coverage plans")),
        ("audio", ninjs(type="audio")),
        ("event", ninjs(type="event")),
        ("package", ninjs(type="composite")),
        ("advisory", ninjs(genre=[{"name": "Advisory"}])),
    ],
    ids=lambda value: "item" if isinstance(value, bytes) else value,
)
def test_what_is_not_an_article_is_skipped_with_its_type(kind, data):
    reading = read_articles(data)
    assert reading.articles == []
    assert [(problem.id, problem.message.split()[-1]) for problem in reading.skipped] == [("urn:a", kind)]


def test_a_wire_item_that_is_cut_off_is_not_guessed_at():
    with pytest.raises(Unreadable, match="not valid XML"):
        read_articles(newsml()[:-100])
