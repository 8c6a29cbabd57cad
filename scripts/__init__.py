"""Real servers and a whole cluster on loopback, for development, tests and benchmarks."""
