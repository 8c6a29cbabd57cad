"""Personal headlines: what a model proposes, and what of it may be served."""
