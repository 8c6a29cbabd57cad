"""The generator on public data: stories from one set, and readers from another."""
