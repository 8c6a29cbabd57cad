"""Puts sentences, headline, citations and labels together."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.extractive import extracts
from newsweave.fusion.plan import Fact, Plan
from newsweave.fusion.references import story_of
from newsweave.fusion.titles import headline, narrative_headline, push_text
from newsweave.schemas.attempt import Attempt
from newsweave.schemas.narrative import (
    CHOSEN_LABEL,
    GENERATED_LABEL,
    GENERATED_SOURCE_TYPE,
    GENRE_LABELS,
    HEADLINE_LABEL,
    Citation,
    Narrative,
    Sentence,
)
from newsweave.storage.entries import Entry

_GENERATED = {"method": "generated", "digital_source_type": GENERATED_SOURCE_TYPE}


@dataclass(frozen=True)
class Writing:
    """What the LLM wrote that passed. The plan's own words stand wherever it has nothing."""

    attempt: Attempt
    sentences: Sequence[Sentence] = ()
    headline: str | None = None
    push: str | None = None
    facts_of_titles: Sequence[Fact] = ()


@dataclass(frozen=True)
class Choice:
    """The emphasis and the source's title that a trained adapter chose."""

    plan: Plan
    title: str | None
    model: str
    prompt_version: str


def citation(entry: Entry) -> Citation:
    return Citation(
        id=entry.id,
        revision=entry.revision,
        title=headline(entry),
        url=entry.article.url,
        source=entry.article.source,
        published_at=entry.article.published_at,
    )


def assemble(
    narrative_id: str, revision: int, plan: Plan, draft: Writing | None = None, choice: Choice | None = None
) -> Narrative:
    """With neither a draft nor a choice, it tells the plan's extracts."""
    own, (title, titled_by) = extracts(plan), narrative_headline(plan)
    if choice and choice.title:
        title = choice.title
        titled_by = next((entry for entry in plan.references if headline(entry) == title), titled_by)
    sentences = list(draft.sentences) if draft and draft.sentences else own
    by_id = {entry.id: entry for entry in plan.references}
    used = [*(source for sentence in sentences for source in sentence.sources), titled_by.id]
    if draft:  # Its first sentence may rest mainly on another report, and its headline on any fact.
        used = [plan.focal.id, *used, *(fact.entry.id for fact in draft.facts_of_titles)]
    cited = [by_id[each] for each in dict.fromkeys(used)]
    narrative = Narrative(
        id=narrative_id,
        story_id=story_of(narrative_id),
        revision=revision,
        headline=title,
        short_text=push_text(plan, own, title),
        language=plan.focal.language,
        genre=plan.focal.genre,
        is_headline_only=not plan.facts,
        method="extractive",
        label=CHOSEN_LABEL if choice else GENRE_LABELS.get(plan.focal.genre),
        model=choice and choice.model,
        prompt_version=choice and choice.prompt_version,
        sources=[entry.id for entry in cited],
        sentences=sentences,
        citations=list(map(citation, cited)),
    )
    return _with_draft(narrative, draft) if draft else narrative


def with_headline(narrative: Narrative, line: str, model: str) -> Narrative:
    """Under a headline that a model wrote."""
    changes = {"headline": line, "headline_model": model} | _GENERATED
    if narrative.method == "extractive":
        changes["label"] = " ".join(filter(None, (HEADLINE_LABEL, narrative.label)))
    return narrative.model_copy(update=changes)


def _with_draft(narrative: Narrative, draft: Writing) -> Narrative:
    written = {"model": draft.attempt.model, "prompt_version": draft.attempt.prompt_version}
    if draft.sentences:
        changes = {"label": GENERATED_LABEL, "short_text": draft.push or narrative.short_text}
        narrative = narrative.model_copy(update=written | changes | _GENERATED)
    if draft.headline:
        narrative = with_headline(narrative.model_copy(update=written), draft.headline, draft.attempt.model)
    return narrative
