"""Each article's topics in the taxonomy, and the LLM's themes where they are asked for."""
