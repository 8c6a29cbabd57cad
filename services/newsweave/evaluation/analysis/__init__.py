"""Fits and measures the tagger."""
