"""Readers' traffic for the speed benchmark, and the Faust agent that is its baseline."""
