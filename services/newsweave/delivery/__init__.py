"""Narrative events for clients, and the web page."""
