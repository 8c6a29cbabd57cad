"""Narratives against editors' summaries."""

from collections.abc import Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from sklearn.linear_model import LogisticRegression

from newsweave.cli.lines import article_from
from newsweave.evaluation.stories.datasets import Record, members
from newsweave.fusion.salience import Salience, tokens
from newsweave.relations.offline import Encode, embed
from newsweave.schemas.narrative import Narrative

KINDS = ["rouge1", "rouge2", "rougeL"]


def text_of(narrative: Narrative) -> str:
    return " ".join(sentence.text for sentence in narrative.sentences)


def rouge(narratives: Sequence[Narrative], clusters: Sequence[Record]) -> dict[str, float]:
    """F1, with stemming."""
    scorer = RougeScorer(KINDS, use_stemmer=True)
    scores = [scorer.score(c["summary"], text_of(n)) for n, c in zip(narratives, clusters, strict=True)]
    return {kind: fmean(each[kind].fmeasure for each in scores) for kind in KINDS} | {
        "words": fmean(len(text_of(each).split()) for each in narratives),
        "sources": fmean(len(each.sources) for each in narratives),
    }


def fit_salience(clusters: Sequence[Record], encode: Encode) -> list[float]:
    """Predicts which of the sources' words the editor's summary has too."""
    features, is_used = [], []
    for cluster in clusters:
        salience = Salience(embed([article_from(each) for each in members(cluster, "article")], encode))
        summary = tokens(cluster["summary"])
        for token, count in salience.uses.items():
            features += [salience.features(token, use + 1)[1:] for use in range(count)]
            is_used += [summary[token] > use for use in range(count)]
    model = LogisticRegression(solver="newton-cholesky").fit(features, is_used)
    return [round(float(each), 2) for each in (*model.intercept_, *model.coef_[0])]
