"""Refreshes, judges, promotes and rolls back models."""
