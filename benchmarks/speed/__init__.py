"""Each path's speed beside its baseline, in one run."""
