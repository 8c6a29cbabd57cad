"""How articles are scored for a reader. Serving, training and evaluation all run this code."""
