"""Bytes in, articles out. Nothing here touches the network, the disk or the clock."""

from newsweave.ingest.formats.documents import read_articles
from newsweave.ingest.formats.interactions import read_interactions
from newsweave.ingest.formats.opml import read_opml
from newsweave.ingest.formats.outcomes import Reading, TooManyItems, Unreadable

__all__ = ["Reading", "TooManyItems", "Unreadable", "read_articles", "read_interactions", "read_opml"]
