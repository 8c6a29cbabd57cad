"""SQL state, its migrations, and the views and vector index derived from it."""
