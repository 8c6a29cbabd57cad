"""What ranking and narratives must agree on: a narrative's key, sources and extracts."""
