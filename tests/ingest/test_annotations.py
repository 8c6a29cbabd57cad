"""The released version stored no genre, paywall or spans."""

import json
from dataclasses import replace

import pytest

from newsweave.ingest.formats import read_articles
from newsweave.ingest.replays import Form, Origin, apply_forms
from newsweave.ingest.store import load_by
from newsweave.ingest.versions import NotApplied, fingerprint, supersede
from newsweave.schemas.article import Article, Span

NOW = 1_800_000_000
TEXT = "He stole it."
QUOTED = {"body": TEXT, "spans": (Span(kind="quotation", start=0, end=len(TEXT)),)}
THEN_AND_NOW = [
    ({"body": TEXT}, QUOTED),
    ({"abstract": TEXT}, QUOTED),
    ({"body": TEXT}, {"body": TEXT, "genre": "opinion"}),
    ({"body": TEXT, "opinion": True}, {"body": TEXT, "genre": "satire"}),
]


def released(**fields):
    return replace(supersede(None, Article(id="a", **fields), NOW), origins=None)


def read(stored, **fields):
    article = Article(id="a", **fields)
    after, [outcome] = apply_forms(stored, [Form(article, fingerprint(article))], NOW + 60, Origin("file"))
    return after, outcome


@pytest.mark.parametrize(("then", "now"), THEN_AND_NOW)
def test_an_unchanged_file_changes_nothing_after_the_upgrade(then, now):
    stored = before = released(**then)
    for _ in range(2):
        stored, outcome = read(stored, **now)
        assert (outcome, stored.article) == ("unchanged", before.article)


@pytest.mark.parametrize("status", ["withheld", "canceled"])
@pytest.mark.parametrize(("then", "now"), THEN_AND_NOW)
def test_an_unchanged_file_brings_nothing_back(then, now, status):
    withdrawn = supersede(released(**then), Article(id="a", status=status), NOW)
    stored, outcome = read(withdrawn, **now, paywalled=True)
    assert isinstance(outcome, NotApplied)
    assert stored.article.status == status


def test_a_paywall_that_the_release_missed_is_applied():
    assert read(released(body=TEXT), body=TEXT, paywalled=True)[0].article.paywalled


@pytest.mark.parametrize("change", [QUOTED, {"genre": "satire"}, {"paywalled": True}])
def test_a_file_that_describes_its_text_anew_is_a_correction(change):
    stored, outcome = read(read(None, body=TEXT)[0], **{"body": TEXT} | change)
    assert (outcome, stored.revision) == ("updated", 2)


def test_what_the_command_line_read_arrives_whole(system):
    html = f"<p>A post read:</p><blockquote>{TEXT}</blockquote>"
    record = {"id": "a", "title": "Satire: Pier", "body": html, "isAccessibleForFree": False}
    [article] = read_articles(json.dumps(record).encode()).articles
    system.http.post("/v1/articles?exact=true", content=article.model_dump_json()).raise_for_status()
    with system.context.database.transaction() as tx:
        stored = load_by(tx, id=["a"])["a"].article
    assert (stored.genre, stored.paywalled) == ("satire", True)
    assert [(span.kind, stored.body[span.start : span.end]) for span in stored.spans] == [("quotation", TEXT)]
