"""The figures that `newsweave eval stories`, `verifier` and `narratives` print."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from newsweave.cli.stories import Models, Order
from newsweave.evaluation.stories import refitting, sharing
from newsweave.evaluation.stories import verifier as claim_sets
from newsweave.evaluation.stories.clustering import b_cubed, by_topic, fused_sources
from newsweave.evaluation.stories.datasets import invented, labelled, members, records, summarised
from newsweave.evaluation.stories.dated_pairs import PARTS, fused_pairs, labelled_pairs
from newsweave.evaluation.stories.event_kinds import refit_event_kinds
from newsweave.evaluation.stories.judging import dated_cases, judge_narratives, judge_on_known_claims
from newsweave.evaluation.stories.summaries import rouge
from newsweave.nlp.analysis import Analysis, text_digest
from newsweave.relations import offline
from newsweave.storage.entries import Entry
from newsweave.trainer.worklog import Worklog, remembered_checker


def stories(folder: Path, models: Models, refit: bool) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    analysed = _analysing_once(models)
    if refit:
        refit_event_kinds(models.analyser.encode)
        figures["cross_validated"] = refitting.refit(folder, models.encode, analysed)
    for name in ("neus", "uci", "ecb", "invented"):
        rows = invented() if name == "invented" else records(folder / f"stories/{name}.jsonl", "id", "story")
        data = labelled(rows, models.encode)
        placer = offline.cluster(data.entries, offline.built_in_likeness(models.settings.multilingual))
        figures[name] = b_cubed(data.story, placer.story_of)
        if name in ("ecb", "invented"):
            figures[name]["fused_within_stories"] = fused_sources(
                data, offline.stories(placer).values(), analysed
            )
            figures[name]["fused_from_the_whole_topic"] = fused_sources(data, by_topic(data), analysed)
    events = labelled(
        records(folder / "stories/current-events.jsonl", "id", "published_at"), models.encode
    ).entries
    placer = offline.cluster(events, offline.built_in_likeness(models.settings.multilingual))
    dated = offline.stories(placer).values()
    figures["fused_dated_pairs"] = {
        part: fused_pairs(dated, labelled_pairs(part), analysed) for part in PARTS
    }
    return figures


def _analysing_once(models: Models) -> Callable[[Entry], Entry]:
    """Each call gives a new entry, since verdicts under other coefficients are remembered by entry."""
    analyses: dict[str, Analysis] = {}

    def analysed(entry: Entry) -> Entry:
        if (digest := text_digest(entry.article)) not in analyses:
            analyses[digest] = models.analyser.analyse(entry.article)
        return entry.analysed(analyses[digest])

    return analysed


def verifier(folder: Path, models: Models, refit: bool, cache: Path) -> dict[str, Any]:
    return claim_sets.report(folder, remembered_checker(models.settings, Worklog(cache / "verifier")), refit)


def narratives(folder: Path, models: Models, generated: int, judge: str, readers: int) -> dict[str, Any]:
    clusters = summarised(folder / "neus/val.jsonl")
    orders = [Order.model_validate({"articles": members(each, str(n))}) for n, each in enumerate(clusters)]
    without_llm = models.without_llm()
    extracts = [order.fused(without_llm) for order in orders]
    figures: dict[str, Any] = {"extracts": rouge(extracts, clusters)}
    events = records(folder / "stories/current-events.jsonl", "id", "published_at")
    if generated:
        from newsweave.models.entailment import EntailmentModel

        second_opinion = EntailmentModel(judge).score
        served = [order.fused(models) for order in orders[:generated]]
        figures["neus"] = judge_narratives(served, second_opinion) | {
            "as_served": rouge(served, clusters[:generated]),
            "as_extracts": rouge(extracts[:generated], clusters[:generated]),
        }
        cases = dated_cases(events[refitting.FITTED_EVENTS :], models.encode, generated)
        figures["current_events"] = judge_narratives(
            [models.fuser().fuse(each) for each in cases], second_opinion
        )
        figures["judge_on_supported_claims"] = judge_on_known_claims(folder, second_opinion, generated)
    if readers:
        figures["sharing"] = sharing.simulate(events, models.settings, readers)
    return figures
