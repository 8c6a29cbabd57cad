"""Runs services: polling, retries, dead letters, commits, LLM jobs and shutdown."""
