"""Models that propose headlines."""
