"""A second entailment model's view of what was served."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from newsweave.evaluation.stories.datasets import Record, labelled
from newsweave.evaluation.stories.verifier import load_claims
from newsweave.fusion.checking import Entailment
from newsweave.fusion.evidence import find_evidence
from newsweave.nlp.sentences import closed_up, split_sentences
from newsweave.relations import offline
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode


def dated_cases(rows: Sequence[Record], encode: Encode, count: int) -> list[list[Entry]]:
    """A seeded sample of the stories that have several articles, each with its newest first."""
    placer = offline.cluster(labelled(rows, encode).entries, offline.built_in_likeness(multilingual=False))
    several = [story for story in offline.stories(placer).values() if len(story) > 1]
    random.Random(0).shuffle(several)
    return several[:count]


def judge_narratives(narratives: Sequence[Narrative], judge: Entailment) -> dict[str, Any]:
    """Every story counts, whether its text was served or not."""
    fused = [each for each in narratives if len(each.sources) > 1]
    mostly_written = [
        each for each in fused if 2 * sum(s.generated for s in each.sentences) > len(each.sentences)
    ]
    sentences = [(s.evidence or "", s.text) for each in narratives for s in each.sentences if s.generated]
    headlines = [
        (" ".join(s.evidence or s.text for s in each.sentences), each.headline)
        for each in narratives
        if each.headline_model
    ]
    return {
        "stories": len(narratives),
        "with_several_sources": len(fused),
        "mostly_written": len(mostly_written),
        "with_a_sentence_of_several_sources": sum(
            any(len(s.sources) > 1 for s in each.sentences) for each in mostly_written
        ),
        "written_sentences": _share_supported(sentences, judge),
        "written_headlines": _share_supported(headlines, judge),
    }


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
