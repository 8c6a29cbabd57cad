"""A semantic vector and a theme vector an article."""
