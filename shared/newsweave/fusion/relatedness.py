"""How likely two articles are to report the same events."""

from newsweave.storage.entries import Entry

DAY = 86_400
SAME_STORY = 0.6
FIT_TO_FUSE = 0.64
NAME_WEIGHT = 0.3
COST_OF_NO_SHARED_NAME = 0.35
COST_OF_A_DAY = 0.01


def relatedness(first: Entry, second: Entry) -> float:
    """Cosine similarity, corrected by names and time.

    Two bus crashes read alike to the encoder, and only their places and dates tell them apart.
    """
    score = float(first.semantic @ second.semantic)
    if first.names and second.names:
        shared = len(first.names & second.names) / min(len(first.names), len(second.names))
        score += NAME_WEIGHT * (shared - 0.5) if shared else -COST_OF_NO_SHARED_NAME
    return score - COST_OF_A_DAY * abs(first.published_at - second.published_at) / DAY
