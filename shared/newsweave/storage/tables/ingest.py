from sqlalchemy import JSON, BigInteger, Double

from newsweave.storage.tables.columns import field, key, table

articles = table(
    "articles",
    key("id"),
    field("revision", BigInteger),
    field("change", BigInteger, index=True),
    field("status"),
    field("received_at", Double),
    field("fingerprints", JSON),
    field("document"),
)
