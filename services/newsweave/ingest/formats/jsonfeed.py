"""JSON Feed 1 and 1.1."""

from typing import Any

from newsweave.ingest.formats.boilerplate import feed_text, without_marks
from newsweave.ingest.formats.drafts import Draft
from newsweave.ingest.formats.links import absolute
from newsweave.ingest.formats.markup import html_to_text, one_line, plain_to_text
from newsweave.ingest.formats.paywalls import is_paywalled
from newsweave.ingest.formats.records import first_text


def is_json_feed(document: Any) -> bool:
    return isinstance(document, dict) and "jsonfeed.org" in first_text(document, "version")


def json_feed_draft(item: dict[str, Any], feed: dict[str, Any]) -> Draft:
    tags = [tag for tag in item["tags"] if isinstance(tag, str)] if isinstance(item.get("tags"), list) else []
    body = html_to_text(first_text(item, "content_html")) or plain_to_text(first_text(item, "content_text"))
    extensions = [value for key, value in item.items() if key.startswith("_") and isinstance(value, dict)]
    return Draft(
        id=first_text(item, "id"),
        title=without_marks(one_line(first_text(item, "title"))),
        abstract=feed_text(plain_to_text(first_text(item, "summary"))),
        body=feed_text(body),
        url=absolute(first_text(item, "url", "external_url"), first_text(feed, "home_page_url")),
        source=one_line(first_text(feed, "title")),
        category=one_line(tags[0]) if tags else "",
        language=first_text(item, "language") or first_text(feed, "language"),
        published_at=first_text(item, "date_published", "date_modified"),
        updated_at=first_text(item, "date_modified"),
        tags=tags,
        paywalled=is_paywalled(item) or any(map(is_paywalled, extensions)),
    )
