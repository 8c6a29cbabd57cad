from sqlalchemy import JSON, BigInteger

from newsweave.storage.tables.columns import field, key, table

themes = table(
    "themes", key("article_id"), field("revision", BigInteger), field("method"), field("themes", JSON)
)
