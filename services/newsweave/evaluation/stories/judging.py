"""A second entailment model's view of what was served."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

from newsweave.evaluation.stories.datasets import Record, labelled
from newsweave.evaluation.stories.verifier import load_claims
from newsweave.fusion.checking import Entailment
from newsweave.fusion.evidence import find_evidence
from newsweave.fusion.retelling import changed_words
from newsweave.relations import offline
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode
from newsweave.text.sentences import closed_up, split_sentences


def dated_cases(rows: Sequence[Record], encode: Encode, count: int) -> list[list[Entry]]:
    """A seeded sample of the stories that have several articles, each with its newest first."""
    placer = offline.cluster(labelled(rows, encode).entries, offline.built_in_likeness(multilingual=False))
    several = [story for story in offline.stories(placer).values() if len(story) > 1]
    random.Random(0).shuffle(several)
    return several[:count]


def judge_narratives(narratives: Sequence[Narrative], judge: Entailment) -> dict[str, Any]:
    generated = [each for each in narratives if each.method == "generated"]
    pairs: dict[str, list[tuple[str, str]]] = {"rephrased": [], "copied": [], "headlines": []}
    for narrative in generated:
        for sentence in narrative.sentences:
            kind = "rephrased" if sentence.generated else "copied"
            pairs[kind].append((sentence.evidence or "", sentence.text))
        if narrative.headline != narrative.citations[0].title:
            pairs["headlines"].append((narrative.sentences[0].evidence or "", narrative.headline))
    changes = [
        [changed_words(s.text, s.evidence or "") for s in each.sentences if s.generated] for each in generated
    ]
    return {
        "stories": len(narratives),
        "with_several_sources": sum(len(each.sources) > 1 for each in narratives),
        "generated": len(generated),
        "with_a_rephrased_sentence": sum(map(bool, changes)),
        "with_more_than_one_word_replaced": sum(sum(each) > 2 for each in changes),
        "median_words_changed": median([count for each in changes for count in each] or [0]),
    } | {kind: _share_supported(each, judge) for kind, each in pairs.items()}


def judge_on_known_claims(folder: Path, judge: Entailment, count: int) -> dict[str, Any]:
    """How strict the judge is: its view of single sentences that people found supported."""
    claims = [each for each in load_claims(folder) if each.supported and each.group.startswith("qags")]
    random.Random(0).shuffle(claims)
    pairs = []
    for claim in claims[:count]:
        evidence = find_evidence(closed_up(claim.text), split_sentences(closed_up(claim.source)))
        pairs.append((evidence.text if evidence else "", closed_up(claim.text)))
    return _share_supported(pairs, judge)


def _share_supported(pairs: Sequence[tuple[str, str]], judge: Entailment) -> dict[str, Any]:
    return {"count": len(pairs), "supported": fmean(each >= 0.5 for each in judge(pairs)) if pairs else None}
