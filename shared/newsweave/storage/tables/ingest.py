from sqlalchemy import JSON, BigInteger, Double, Index, Integer

from newsweave.storage.tables.columns import field, key, table

articles = table(
    "articles",
    key("id"),
    field("revision", BigInteger),
    field("change", BigInteger, index=True),
    field("status"),
    field("received_at", Double),
    field("fingerprints", JSON),
    field("guid", index=True, optional=True),
    field("link", index=True, optional=True),
    field("site_guid", index=True, optional=True),
    field("date_mark", index=True, optional=True),
    field("origins", JSON, optional=True),
    field("document"),
    # The end of the embargo, while the status is "embargoed".
    field("release_at", Double, index=True, optional=True),
    # With the status first, SQLite would choose it over the key to find usable articles by their ids.
    Index("ix_articles_arrival", "received_at", "status"),
)
applied_rights = table("applied_rights", key("digest"))
subscriptions = table(
    "subscriptions",
    key("id"),
    field("url"),
    field("origin"),
    field("due_at", Double),
    field("validators", JSON),
    field("failures", Integer),
    field("polled_at", Double, optional=True),
    field("succeeded_at", Double, optional=True),
    field("error", optional=True),
    field("receipt", JSON, optional=True),
)
