import json
from xml.sax.saxutils import escape

import pytest

from newsweave.ingest.formats import read_articles


def wire(title, text):
    return json.dumps({"uri": "urn:a", "headline": title, "body_text": text})


def rss(title, text):
    item = f"<item><title>{title}</title><description>{escape(text)}</description></item>"
    return f"<rss><channel>{item}</channel></rss>"


def json_feed(title, text):
    item = {"id": "a", "title": title, "content_text": text}
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [item]})


def read(form, text, title="Flood"):
    [article] = read_articles(form(title, text).encode()).articles
    return article


every_form = pytest.mark.parametrize("form", [wire, rss, json_feed])


@every_form
@pytest.mark.parametrize(
    "text",
    [
        "One.\n\nEDITOR'S NOTE: Please do not publish the name.\n\nTwo.",
        "Editors’ note — This has changed.\n\nOne.\n\nTwo.",
        "One.\n\nNOTE TO EDITORS - call Ann.\n\nTwo.",
        "One.\n\nTwo.\n\nNotes to editors:\n\nCall Ann.",
        "One.\n\nTwo.\n\nCORRECTION: An earlier version said 50 died.",
        "One.\n\nTwo.\n\nCorrection (5 March): It was Monday.",
        "(Corrects figure in paragraph 2) One.\n\nTwo.",
        "(This Jan. 5 story corrects the figure)\n\nOne.\n\nTwo.",
        "One. (Eds: adds quotes)\n\n[Editor's note: see above] Two.",
    ],
)
def test_a_note_goes_and_the_story_stays(form, text):
    article = read(form, text, "CORRECTED-Flood")
    assert (article.title, article.text) == ("Flood", "One.\n\nTwo.")


@every_form
@pytest.mark.parametrize(
    "paragraph",
    [
        "Not for publication, the minister said of the memo.",
        "“Not for publication.”",
        "Not for publication was the stamp on the memo.",
        "The following day he said it was not for publication.",
        "(The firm adds that it is sorry) was the statement.",
        "Corrections officers went on strike.",
        "The editor's note: a lost art.",
        "The law passed. (It adds two judges.)",
    ],
)
def test_prose_that_resembles_a_note_stays(form, paragraph):
    text = f"{paragraph}\n\nTwo."
    assert read(form, text).text == text


@pytest.mark.parametrize(
    "mark",
    [
        "Not for publication",
        "Not for publication: contacts",
        "(Not for publication or broadcast)",
        "Not for publication until noon",
        "NOT FOR PUBLICATION, contacts follow",
        "The following information is not intended for publication",
    ],
)
def test_a_mark_ends_a_wire_story(mark):
    assert read(wire, f"One.\n\n{mark}\n\nCall Ann.").text == "One."


@every_form
@pytest.mark.parametrize(
    "notice",
    [
        "EMBARGOED UNTIL 10:00 GMT, Tuesday 5 March 2030\n\n",
        "***Strictly embargoed until 5 a.m. ET, March 5, 2030***\n\n",
        "Editor's note: This story is embargoed until 10:00 GMT, 5 March 2030.\n\n",
        "(Eds: Embargoed until 10:00 GMT, 5 March 2030) ",
        "Embargo: 2030-03-05 11:00 Europe/Berlin. ",
    ],
)
def test_an_embargo_at_the_head_of_the_text_is_honoured(form, notice):
    article = read(form, f"{notice}The river rose. It fell again.")
    assert (article.status, article.text) == ("usable", "The river rose. It fell again.")
    assert article.embargo_until.isoformat() == "2030-03-05T10:00:00+00:00"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("EMBARGOED UNTIL DELIVERY\n\nThe river rose.", "withheld"),
        ("Editor's note: embargoed until the speech ends.\n\nThe river rose.", "withheld"),
        ("Embargoed until 2015, the cigars are now on sale.", "usable"),
        ("EMBARGO: The river ports stay shut.", "usable"),
    ],
)
def test_an_embargo_without_a_time_withholds_but_news_of_one_does_not(text, status):
    assert read(wire, text).status == status
