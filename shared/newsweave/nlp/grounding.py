"""Reads the topics in an LLM's reply."""

import re

from newsweave.nlp.words import content_stems

MAX_WORDS = 5


def grounded_topics(reply: str, sources: list[str], most: int) -> list[str]:
    """The LLM's [bracketed] topics that are short, and whose words all stand in one of the sources.

    Topics reach readers, and are too short for the entailment check, so they may add no word.
    """
    known = [content_stems(source) for source in sources]
    topics: dict[frozenset[str], str] = {}
    for listed in re.findall(r"\[([^][\n]+)]", reply):
        for topic in map(str.strip, listed.split(", ")):
            stems = content_stems(topic)
            if stems and len(topic.split()) <= MAX_WORDS and any(stems <= source for source in known):
                topics.setdefault(stems, topic)
    return list(topics.values())[:most]
