"""Teaches the generator: supervised fine-tuning, then UIFT (GNR 4.3)."""
