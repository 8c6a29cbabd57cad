"""Chooses and orders a reader's stories."""
