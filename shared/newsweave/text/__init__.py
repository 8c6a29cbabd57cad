"""Sentences, words, names and numbers in news text."""
