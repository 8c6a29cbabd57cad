"""One module a path. Its `measure(news)` yields comparisons, on small and large inputs."""
