"""Trains the two stages of the ranker. Only this half needs torch."""
