from newsweave.ingest.formats import read_articles


def items(*inner):
    head = b'<rss version="2.0" xmlns:dcterms="http://purl.org/dc/terms/"><channel>'
    return read_articles(
        head + b"".join(b"<item>%s</item>" % each for each in inner) + b"</channel></rss>"
    ).articles


def test_a_stray_byte_in_utf8_spoils_one_word():
    articles = items("<title>Eleição um</title>".encode(), b"<title>b\xffd dois</title>")
    assert [each.title for each in articles] == ["Eleição um", "b\ufffdd dois"]


def test_an_invitation_is_cut_but_a_sentence_with_its_words_is_not():
    articles = items(
        *(
            b"<description>%s</description>" % each
            for each in (b"Pupils are told to read more...", b"Pupils strike Read more...")
        )
    )
    assert [each.abstract for each in articles] == ["Pupils are told to read more...", "Pupils strike"]


def test_other_ways_to_hold_an_article_are_honoured():
    [article] = items(b"<title>Budget</title><dcterms:available>2099-01-01T00:00:00Z</dcterms:available>")
    assert article.embargo_until.year == 2099
    assert read_articles(b'{"id": "a", "title": "Budget", "deleted": true}').articles[0].status == "canceled"
