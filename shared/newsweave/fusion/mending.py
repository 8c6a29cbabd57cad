"""A small model words one half of a sentence well, and then drops a clause or adds one of its own."""

from difflib import Match, SequenceMatcher
from itertools import pairwise

# A shorter run of words may be shared by chance, and stand in another place in the grammar.
JOINT_WORDS = 3
# A longer edit may have changed the subject or the verb, and then the other half no longer fits.
EDIT_WORDS = 5


def mended(line: str, extract: str) -> list[str]:
    """The line with the extract's own end or start, joined where the two agree. The nearest come first."""
    ours, theirs = line.split(), extract.split()
    joints = [run for run in _shared_runs(ours, theirs) if run.size >= JOINT_WORDS]
    forms = [(len(ours) - run.a, ours[: run.a] + theirs[run.b :]) for run in joints]
    forms += [(run.a, theirs[: run.b] + ours[run.a :]) for run in joints]
    texts = dict.fromkeys(" ".join(form) for _, form in sorted(forms) if _is_lightly_edited(form, theirs))
    return [text for text in texts if text != line and _is_balanced(text)]


def _shared_runs(ours: list[str], theirs: list[str]) -> list[Match]:
    """The last is empty, and marks their ends."""
    return SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()


def _is_lightly_edited(ours: list[str], theirs: list[str]) -> bool:
    runs = [Match(0, 0, 0), *_shared_runs(ours, theirs)]
    return all(after.b - before.b - before.size <= EDIT_WORDS for before, after in pairwise(runs))


def _is_balanced(text: str) -> bool:
    closes = all(text.count(opening) == text.count(closing) for opening, closing in ("“”", "()"))
    return closes and text.count('"') % 2 == 0
