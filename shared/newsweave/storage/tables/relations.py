from sqlalchemy import BigInteger, Boolean, Double, Index, Integer, LargeBinary

from newsweave.storage.tables.columns import field, key, table

placements = table(
    "placements",
    key("article_id"),
    field("revision", BigInteger),
    field("change", BigInteger, index=True),
    field("story_id"),
    field("angle", Integer),
    field("report"),
    field("published_at", Double, index=True),
    field("placed_at", Double),
    field("in_bulk", Boolean),
    field("withdrawn", Boolean),
    # What relations found in that revision's text, which is slow to read again. Null once withdrawn.
    field("terms", LargeBinary, optional=True),
    Index("ix_placements_story", "story_id", "withdrawn", "published_at", "article_id"),
)
# An article that repeats another is stale once that one has moved past `original_revision`.
copies = table(
    "copies",
    key("article_id"),
    field("original_id", index=True),
    field("original_revision", BigInteger),
    # False where it may be the original itself.
    field("is_copy", Boolean),
    field("falls_with_original", Boolean),
)
# Whose each report and text of the last days is. `text`, `title` and `source` are digests.
originals = table(
    "originals",
    key("report"),
    key("text"),
    key("title"),
    field("article_id"),
    field("revision", BigInteger),
    field("source"),
    field("published_at", Double),
    field("time", Double),
    Index("ix_originals_text", "text"),
)
word_counts = table(
    "word_counts", key("id", Integer), field("articles", Integer), field("counts", LargeBinary)
)
# `name` is a hash, so the table stays small.
latest_mentions = table("latest_mentions", key("name", Integer), field("article_id"))
# The id of a story that was merged away, and the story that holds its articles now.
story_aliases = table("story_aliases", key("id"), field("story_id", index=True))
# An editor's word that two articles are, or are not, of one story.
story_corrections = table(
    "story_corrections",
    key("article_id"),
    key("other_id"),
    field("same_story", Boolean),
    field("time", Double),
)
