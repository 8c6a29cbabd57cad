import json

import pytest

from newsweave.ingest.formats import read_articles
from newsweave.schemas.article import Article


def only(document):
    text = document if isinstance(document, str) else json.dumps({"title": "Pier", "text": "One."} | document)
    [article] = read_articles(text.encode()).articles
    return article


def rss(inner):
    return f'<rss xmlns:schema="http://schema.org/"><channel><item><title>A</title>{inner}</item></channel></rss>'


def sitemap(inner):
    return f"<urlset><url><loc>https://example.org/a</loc><news><title>A</title>{inner}</news></url></urlset>"


@pytest.mark.parametrize(
    ("document", "genre"),
    [
        ({"genre": "Fact check"}, "fact_check"),
        ({"genre": "press-release"}, "press_release"),
        ({"genre": "not_news"}, "not_news"),
        ({"genre": "Feature"}, None),
        ({"genre": "Feature", "category": "Satire"}, "satire"),
        ({"genre": "report", "category": "Satire"}, "report"),
        ({"genre": "report", "opinion": True}, "opinion"),
        ({"@type": ["NewsArticle", "https://schema.org/SatiricalArticle"]}, "satire"),
        ({"@type": "NewsArticle", "category": "Report"}, None),
        ({"category": ["World", "Opinión"]}, "opinion"),
        ({"category": "Advertising"}, None),
        ({"category": "Opinion", "tags": [{"name": "Publicidad"}]}, "advert"),
        ({"url": "https://example.org/faktencheck/a"}, "fact_check"),
        ({"url": "https://example.org/opini%C3%A3o/a"}, "opinion"),
        ({"url": "https://example.org/culture/satire"}, None),
        ({"title": "Sponsored: Boats"}, "advert"),
        ({"title": "[Anzeige] Boote"}, "advert"),
        ({"title": "EN DIRECT : Tempête"}, "live_blog"),
        ({"title": "COLUMN-Oil falls"}, "opinion"),
        ({"title": "Satire-Magazin verklagt"}, None),
        ({"title": "Sponsored walk: 40 take part"}, None),
        (rss("<category>World</category><category>Sponsored</category>"), "advert"),
        (sitemap("<genres>Blog, PressRelease</genres>"), "press_release"),
        ('{"uri": "urn:a", "headline": "A", "genre": [{"code": "genre:Fact_Check"}]}', "fact_check"),
    ],
    ids=str,
)
def test_the_declared_genre_is_read(document, genre):
    article = only(document)
    assert (article.genre, article.opinion) == (genre, genre == "opinion")


def test_a_stored_opinion_has_its_genre():
    article = Article.model_validate_json('{"id": "a", "title": "A", "opinion": true}')
    assert article.genre == "opinion"
    assert not article.model_copy(update={"genre": "satire"}).opinion


@pytest.mark.parametrize(
    ("document", "paywalled"),
    [
        ({"paywalled": True}, True),
        ({"paywalled": "hard"}, True),
        ({"paywalled": False}, False),
        ({"isAccessibleForFree": False, "paywalled": False}, True),
        ({"is_accessible_for_free": "False"}, True),
        ({"schema:isAccessibleForFree": "https://schema.org/False"}, True),
        ({"isAccessibleForFree": "True"}, False),
        ({"isAccessibleForFree": None}, False),
        ({"isAccessibleForFree": True, "hasPart": [{"isAccessibleForFree": 0}]}, True),
        ({"visibility": "members"}, True),
        ({"visibility": "public"}, False),
        ({"audience": "only_paid"}, True),
        ("title,isAccessibleForFree\nA,FALSE", True),
        ("title,paywalled\nA,", False),
        (rss("<schema:isAccessibleForFree>false</schema:isAccessibleForFree>"), True),
        (sitemap("<access>Subscription</access>"), True),
        ('{"uri": "urn:a", "headline": "A", "isAccessibleForFree": false}', True),
    ],
    ids=str,
)
def test_a_paywall_is_read(document, paywalled):
    assert only(document).paywalled is paywalled
