"""Articles remember the files and feeds that brought them, and two more marks to be known by."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

import sqlalchemy as sa
from alembic import op

from newsweave.schemas.fields import digest

revision = "0002"
down_revision = "0001"

_IN_FEED = re.compile(r"(?P<feed>(?P<owner>[\w-]+:)?feed\.[0-9a-f]{10}):(?P<guid>.+)")


def upgrade() -> None:
    op.add_column("articles", sa.Column("site_guid", sa.Text()))
    op.add_column("articles", sa.Column("date_mark", sa.Text()))
    op.add_column("articles", sa.Column("origins", sa.JSON()))
    _mark_the_articles_of_subscribed_feeds()
    op.create_index("ix_articles_site_guid", "articles", ["site_guid"])
    op.create_index("ix_articles_date_mark", "articles", ["date_mark"])


def _mark_the_articles_of_subscribed_feeds() -> None:
    connection, sites = op.get_bind(), {}
    for feed, url in connection.execute(sa.text("SELECT id, url FROM subscriptions")):
        with suppress(ValueError):
            sites[feed] = digest(urlsplit(url).hostname, size=8)
    marks = [
        {"id": article_id, "mark": digest(found["owner"], sites[found["feed"]], found["guid"])}
        for article_id, guid in connection.execute(sa.text("SELECT id, guid FROM articles"))
        if (found := _IN_FEED.match(guid or article_id)) and found["feed"] in sites
    ]
    if marks:
        connection.execute(sa.text("UPDATE articles SET site_guid = :mark WHERE id = :id"), marks)
