"""One to three themes an article: keyphrases at once, the LLM's later."""
