"""Narratives against editors' summaries."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from newsweave.evaluation.stories.datasets import Record
from newsweave.nlp import rouge as scoring
from newsweave.schemas.narrative import Narrative


def text_of(narrative: Narrative) -> str:
    return " ".join(sentence.text for sentence in narrative.sentences)


def rouge(narratives: Sequence[Narrative], clusters: Sequence[Record]) -> dict[str, float]:
    """F1, with stemming."""
    scores = [scoring.rouge(c["summary"], text_of(n)) for n, c in zip(narratives, clusters, strict=True)]
    return dict(zip(scoring.KINDS, (np.mean(scores, axis=0) / 100).tolist(), strict=True)) | {
        "words": fmean(len(text_of(each).split()) for each in narratives),
        "sources": fmean(len(each.sources) for each in narratives),
        "with_a_sentence_of_several_sources": fmean(
            any(len(sentence.sources) > 1 for sentence in each.sentences) for each in narratives
        ),
    }
