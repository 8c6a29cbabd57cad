"""Feeds, files and requests become validated, versioned events."""
