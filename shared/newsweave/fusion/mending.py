"""A small model words one half of a sentence well, and then drops a clause or adds one of its own."""

from difflib import SequenceMatcher

# A shorter run of words may be shared by chance, and stand in another place in the grammar.
JOINT_WORDS = 3


def mended(line: str, extract: str) -> list[str]:
    """The line with the extract's own end or start, joined where the two agree. The nearest come first."""
    ours, theirs = line.split(), extract.split()
    runs = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    joints = [run for run in runs if run.size >= JOINT_WORDS]
    forms = [(len(ours) - run.a, ours[: run.a] + theirs[run.b :]) for run in joints]
    forms += [(run.a, theirs[: run.b] + ours[run.a :]) for run in joints]
    texts = dict.fromkeys(" ".join(form) for _, form in sorted(forms))
    return [text for text in texts if text != line and _is_balanced(text)]


def _is_balanced(text: str) -> bool:
    closes = all(text.count(opening) == text.count(closing) for opening, closing in ("“”", "()"))
    return closes and text.count('"') % 2 == 0
