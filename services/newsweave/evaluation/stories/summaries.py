"""Narratives against editors' summaries."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression

from newsweave.cli.lines import article_from
from newsweave.evaluation.stories.datasets import Record, members
from newsweave.fusion.references import reference_set
from newsweave.fusion.salience import Salience, grams
from newsweave.relations.offline import embed
from newsweave.schemas.narrative import Narrative
from newsweave.storage.vectors import Encode
from newsweave.text import rouge as scoring

MOST_USES = 6
USUAL_WORDS = 70


def text_of(narrative: Narrative) -> str:
    return " ".join(sentence.text for sentence in narrative.sentences)


def rouge(narratives: Sequence[Narrative], clusters: Sequence[Record]) -> dict[str, float]:
    """F1, with stemming."""
    scores = [scoring.rouge(c["summary"], text_of(n)) for n, c in zip(narratives, clusters, strict=True)]
    return dict(zip(scoring.KINDS, (np.mean(scores, axis=0) / 100).tolist(), strict=True)) | {
        "words": fmean(len(text_of(each).split()) for each in narratives),
        "sources": fmean(len(each.sources) for each in narratives),
    }


def fit_salience(clusters: Sequence[Record], encode: Encode) -> list[list[float]]:
    """Predicts which of the sources' words, and which pairs of words, the editor's summary has too."""
    columns = []
    for cluster in clusters:
        entries = embed([article_from(each) for each in members(cluster, "article")], encode)
        references = reference_set(entries[0], entries)
        salience = Salience([(each, p.place, p.text) for each in references for p in each.passages])
        hashes, uses, _, _ = grams(cluster["summary"])
        # A word of a short summary counts for more in F1.
        weight = 2 * USUAL_WORDS / (USUAL_WORDS + len(cluster["summary"].split()))
        for use in range(1, MOST_USES + 1):
            rows, is_used = salience.uses >= use, np.isin(salience.hashes, hashes[uses == use])
            columns.append(
                (
                    salience.features(use)[rows],
                    is_used[rows],
                    salience.is_pair[rows],
                    np.full(rows.sum(), weight),
                )
            )
    features, is_used, is_pair, weights = map(np.concatenate, zip(*columns, strict=True))
    models = (
        LogisticRegression(solver="newton-cholesky").fit(features[rows, 1:], is_used[rows], weights[rows])
        for rows in (~is_pair, is_pair)
    )
    return [np.r_[model.intercept_, model.coef_[0]].round(2).tolist() for model in models]
