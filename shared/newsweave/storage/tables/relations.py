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
    field("is_foreign", Boolean, optional=True),
    Index("ix_placements_story", "story_id", "withdrawn", "published_at", "article_id"),
)
word_counts = table(
    "word_counts", key("id", Integer), field("articles", Integer), field("counts", LargeBinary)
)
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
