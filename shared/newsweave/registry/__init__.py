"""Trained models: their versions, their files, and which of them serves whom."""
