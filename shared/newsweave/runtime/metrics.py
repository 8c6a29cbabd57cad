"""Every Prometheus metric."""

from prometheus_client import Counter, Gauge, Histogram

EVENTS = Counter("newsweave_events", "Events handled.", ["consumer"])
BATCH_SECONDS = Histogram("newsweave_batch_seconds", "Time to handle and commit a batch.", ["consumer"])
LAG = Gauge("newsweave_lag_events", "Events waiting.", ["consumer"])
DEAD_LETTERS = Counter("newsweave_dead_letters", "Events and jobs set aside.", ["consumer"])
LLM_CALLS = Counter("newsweave_llm_calls", "Replies from the LLM.", ["kind"])
CHECKED_SENTENCES = Counter("newsweave_checked_sentences", "Generated sentences checked.", ["outcome"])
SERVED_NARRATIVES = Counter("newsweave_served_narratives", "Narratives in feeds.", ["method"])
