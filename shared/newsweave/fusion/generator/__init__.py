"""The trained generator (GNR 4.3): it chooses and rewrites sentences for the readers of a narrative."""
