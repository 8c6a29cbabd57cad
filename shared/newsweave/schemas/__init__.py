"""The public shapes: articles, interactions and narratives."""
