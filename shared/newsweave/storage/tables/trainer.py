from sqlalchemy import JSON, BigInteger, Boolean, Double, Integer, LargeBinary

from newsweave.storage.tables.columns import field, key, table

model_versions = table(
    "model_versions",
    key("name"),
    key("version", Integer),
    field("encoder"),
    field("created_at", Double),
    field("passed", Boolean),
    field("scores", JSON),
    field("replaced", Integer, optional=True),
    field("checksum"),
    field("weights", LargeBinary, optional=True),
)
# A model is only of use with the vectors that it learned from, so each encoder has its own.
deployments = table(
    "deployments",
    key("name"),
    key("encoder"),
    field("live", Integer),
    field("challenger", Integer),
    field("percent", Integer),
)
training_runs = table(
    "training_runs", key("name"), field("time", Double), field("examples", BigInteger), field("outcome")
)
