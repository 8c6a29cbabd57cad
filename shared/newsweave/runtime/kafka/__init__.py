"""Carries events between processes: the relay writes the outbox to Kafka, and a runner reads it."""
