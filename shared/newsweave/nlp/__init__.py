"""Text analysis: language, words, figures, dates and sentences, and what a model finds in an article."""
