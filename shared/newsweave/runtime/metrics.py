"""The Prometheus metrics of the runtime, and those that the alert rules read."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300)

EVENTS = Counter("newsweave_events", "Events handled.", ["consumer"])
BATCH_SECONDS = Histogram("newsweave_batch_seconds", "Time to handle and commit a batch.", ["consumer"])
STAGE_SECONDS = Histogram(
    "newsweave_stage_seconds", "From a batch's first event to its commit.", ["consumer"], buckets=_SECONDS
)
LAG = Gauge("newsweave_lag_events", "Events waiting.", ["consumer"])
OLDEST = Gauge("newsweave_oldest_event_seconds", "Age of the oldest waiting event.", ["consumer"])
DEAD_LETTERS = Counter("newsweave_dead_letters", "Events and jobs set aside.", ["consumer"])
HELD_DEAD_LETTERS = Gauge("newsweave_held_dead_letters", "Dead letters in the store.")
DUPLICATES = Counter("newsweave_duplicate_events", "Second copies from the relay, dropped.", ["consumer"])
EXPIRED = Counter(
    "newsweave_expired_events", "Events that Kafka deleted before they were read.", ["consumer"]
)
RECOVERED = Counter(
    "newsweave_recovered_events", "Events taken from the database, since Kafka lacked them.", ["consumer"]
)
KEPT_BYTES = Gauge("newsweave_kept_event_bytes", "Unread events that the database keeps.", ["topic"])
KAFKA_UP = Gauge("newsweave_kafka_up", "1 if Kafka answers and takes the relay's events.", ["client"])
REFUSED_TOPICS = Gauge("newsweave_kafka_topic_refused", "1 while Kafka takes no events for it.", ["topic"])
MISSING_REPLICAS = Gauge("newsweave_kafka_missing_replicas", "Replicas that partitions lack.", ["topic"])
INDEXED = Gauge("newsweave_indexed_articles", "Articles in the index that this process uses.", ["index"])
REFUSED_WRITES = Counter("newsweave_refused_writes", "Requests answered with 429 for overload.")
RETRIES = Counter("newsweave_retries", "Failures of background work, which is tried again.")
LLM_CALLS = Counter("newsweave_llm_calls", "Replies from the LLM.", ["kind"])
LLM_TOKENS = Counter("newsweave_llm_tokens", "Tokens of prompts and of replies.", ["kind", "part"])
LLM_FAILURES = Counter("newsweave_llm_failures", "Jobs put back because a model was down.")
LLM_JOB_SECONDS = Histogram(
    "newsweave_llm_job_seconds",
    "From a job's first request to its result.",
    ["kind"],
    buckets=(*_SECONDS[4:], 1800, 7200),
)
LLM_WAIT = Gauge("newsweave_llm_wait_seconds", "How long the most wanted narrative has waited for the LLM.")
WRITTEN_SHARE = Gauge(
    "newsweave_written_share", "Of the cards shown in the last hour, the share that the LLM wrote."
)
CHECKED_SENTENCES = Counter("newsweave_checked_sentences", "Generated sentences checked.", ["outcome"])
SERVED_NARRATIVES = Counter("newsweave_served_narratives", "Narratives in feeds.", ["method"])
UNRECORDED_FEEDS = Counter("newsweave_unrecorded_feeds", "Feeds served while the database took no writes.")
