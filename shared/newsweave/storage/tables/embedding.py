from sqlalchemy import BigInteger, Double, LargeBinary

from newsweave.storage.tables.columns import field, key, table

encoders = table("encoders", key("name"))
vectors = table(
    "vectors",
    key("article_id"),
    field("revision", BigInteger),
    field("semantic", LargeBinary),
    field("theme", LargeBinary),
)
# The next encoder's vectors, by a digest of its name and the text, until the switch.
staged_vectors = table("staged_vectors", key("digest"), field("vector", LargeBinary), field("time", Double))
