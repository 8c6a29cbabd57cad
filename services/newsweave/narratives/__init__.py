"""Keeps wanted narratives current, and has the LLM's checked."""
