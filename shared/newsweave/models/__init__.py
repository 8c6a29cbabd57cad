"""The text encoder, the entailment model and the LLM."""
