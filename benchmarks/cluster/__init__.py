"""Proves that a cluster ends where the embedded system does, with and without faults."""
