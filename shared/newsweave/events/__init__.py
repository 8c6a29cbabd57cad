"""Typed, versioned events and the topics that carry them.

Article and narrative events name a row and carry no text: a handler reads the current row, so a
stale or repeated event is harmless and a withdrawn article leaves nothing in the log.
"""
