"""Headline writers against publishers' titles."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from newsweave.cli.lines import article_from, read_all
from newsweave.config.errors import SetupError
from newsweave.evaluation.false_headlines import true_and_false
from newsweave.evaluation.intervals import table
from newsweave.fusion.checking import language_to_check
from newsweave.fusion.headlines.choosing import READ_CHARACTERS
from newsweave.fusion.headlines.support import fault_of
from newsweave.models.headlines.proposer import Assignment
from newsweave.nlp.rouge import rouge
from newsweave.nlp.sentences import whole_sentences
from newsweave.schemas.article import Article
from newsweave.trainer.headlines.archive import Pair, pairs_of
from newsweave.trainer.headlines.scoring import Bench, Remembered, first_words

log = logging.getLogger(__name__)
ROUGE = ["ROUGE-1", "ROUGE-2", "ROUGE-L"]


def read_pairs(file: Path, may_read: Callable[[Article], bool] | None = None) -> list[Pair]:
    items = read_all(file, article_from)
    if not (pairs := pairs_of(filter(may_read, items))):
        raise SetupError(f"{file} has no article with a title, a text and the right to rewrite it.")
    if len(pairs) < len(items):
        log.warning(
            "%s: left out %d articles with no title, no text or no right to rewrite",
            file,
            len(items) - len(pairs),
        )
    return pairs


def check_report(pairs: Sequence[Pair], bench: Bench) -> str:
    """How many true and false titles pass as headlines, and how many would as a narrative's sentences."""

    def verdicts(pair: Pair) -> list[float]:
        language = language_to_check(pair.text)
        source = whole_sentences(pair.text, READ_CHARACTERS, language)
        return [
            100 * (fault_of(pair.title, source, bench.checker, language) is None),
            100 * bench.checker.check(pair.title, source, language).supported,
        ]

    rows = {kind: list(map(verdicts, titles)) for kind, titles in true_and_false(pairs).items()}
    return table(["Titles", "Passed, %", "By the check of sentences, %"], rows)


def report(pairs: Sequence[Pair], writers: Sequence[Remembered], bench: Bench) -> str:
    served = {"first words": [[*rouge(pair.title, first_words(pair.text)), 0.0] for pair in pairs]}
    unchecked = {}
    for writer in writers:
        scores, lines = bench.served(writer, pairs)
        served[writer.name] = [[*row, 100 * bool(line)] for row, line in zip(scores, lines, strict=True)]
        proposals = writer.timed([Assignment(pair.text) for pair in pairs])
        unchecked[writer.name] = [
            [*rouge(pair.title, next(iter(proposed), "")), 1000 * seconds]
            for pair, (proposed, seconds) in zip(pairs, proposals, strict=True)
        ]
    return (
        table(["As served", *ROUGE, "Passed, %"], served)
        + "\n"
        + table(["Before the check", *ROUGE, "CPU ms"], unchecked)
    )
