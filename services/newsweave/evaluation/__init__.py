"""Measures the code that serves, on labelled data."""
