"""Google news sitemaps, which give a headline and a link but no text."""

from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.markup import one_line
from newsweave.ingest.formats.paywalls import is_paywalled
from newsweave.ingest.formats.trees import Element, text_at


def sitemap_draft(entry: Element) -> Draft:
    title = one_line(text_at(entry, "news/title"))
    return Draft(
        title=title,
        url=text_at(entry, "loc"),
        source=one_line(text_at(entry, "news/publication/name")),
        language=text_at(entry, "news/publication/language"),
        published_at=text_at(entry, "news/publication_date"),
        updated_at=text_at(entry, "lastmod"),
        genres=text_at(entry, "news/genres").split(","),
        paywalled=is_paywalled({"access": text_at(entry, "news/access")}),
        skip="" if title else "not an article: the sitemap gives this page no news:title",
    )
