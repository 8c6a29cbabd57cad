"""Measures stories, the checker and narratives, and refits their coefficients."""
