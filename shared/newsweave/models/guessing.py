"""Replies mostly repeat their prompt, so their next tokens can be guessed, and one pass checks many."""

from collections.abc import Sequence

# By how many of the last tokens have stood together before. Each token guessed makes the pass slower.
GUESSED_TOKENS = (0, 1, 5, 10, 14)


def agreeing(first: Sequence[int], second: Sequence[int]) -> int:
    """The length of their common start."""
    pairs = zip(first, second, strict=False)
    return next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second)))


def continuation(tokens: list[int]) -> list[int]:
    """What followed the last few tokens where they stood before."""
    ends = [at + 1 for at, token in enumerate(tokens[:-1]) if token == tokens[-1]]
    for length in range(len(GUESSED_TOKENS) - 1, 0, -1):
        for end in reversed(ends):
            if end >= length and tokens[end - length : end] == tokens[-length:]:
                return tokens[end : end + GUESSED_TOKENS[length]]
    return []
