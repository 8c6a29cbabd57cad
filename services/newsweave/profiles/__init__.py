"""Readers' histories and interests, and the live counters."""
