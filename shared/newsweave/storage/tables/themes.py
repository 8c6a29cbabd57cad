from sqlalchemy import JSON, BigInteger, LargeBinary

from newsweave.storage.tables.columns import field, key, table

themes = table(
    "themes",
    key("article_id"),
    field("revision", BigInteger),
    field("method"),
    field("themes", JSON),
    # Paths in the taxonomy, with spaces between. Null while the article waits to be classified.
    field("topics", optional=True),
    # The vector that was classified, so that embedding need not compute it again.
    field("semantic", LargeBinary, optional=True),
)
