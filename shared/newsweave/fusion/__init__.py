"""What the services must agree on: a narrative's key, sources, extracts and checks."""
