from sqlalchemy import BigInteger, LargeBinary

from newsweave.storage.tables.columns import field, key, table

encoders = table("encoders", key("name"))
vectors = table(
    "vectors",
    key("article_id"),
    field("revision", BigInteger),
    field("semantic", LargeBinary),
    field("theme", LargeBinary),
)
