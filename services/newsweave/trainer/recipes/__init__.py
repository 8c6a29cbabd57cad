"""One module a model that the trainer keeps up to date."""
