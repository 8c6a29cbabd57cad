"""Teaches a headline writer from a publisher's archive."""
