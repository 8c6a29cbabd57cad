"""Where the choices to imitate come from."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.config.settings import Settings
from newsweave.fusion.extractive import extracts
from newsweave.fusion.generator.brief import Brief
from newsweave.fusion.plan import plan
from newsweave.fusion.writing import Writer
from newsweave.nlp.sentences import split_sentences
from newsweave.nlp.words import content_stems, share_found


@dataclass(frozen=True)
class Edition:
    """How an editor told a story."""

    summary: str
    headline: str = ""


def teacher_settings(settings: Settings) -> Settings:
    """Those of the serving LLM, but for what is set for the teacher. Its key never goes to another server."""
    changes: dict[str, object] = {"llm_model": settings.teacher_model or settings.llm_model}
    if settings.teacher_url:
        changes |= {
            "llm_url": settings.teacher_url,
            "llm_api_key": settings.teacher_api_key,
            "llm_in_house": settings.teacher_in_house,
        }
    return settings.model_copy(update=changes)


def from_llm(brief: Brief, writer: Writer) -> str:
    """The reply that asks for the facts that this LLM would tell with no adapter."""
    planned = plan(brief.references)
    sentences = writer.write(planned, brief.audience.topics(planned.focal)).sentences or extracts(planned)
    told = "\n".join(text for each in sentences for text in (each.text, *each.passages.values()))
    return brief.answer([each for each in brief.sentences if each in told])


def from_editor(brief: Brief, edition: Edition) -> str:
    """The headline and the sentences nearest to the editor's."""
    return brief.answer(
        [_nearest(each, brief.sentences) for each in split_sentences(edition.summary)],
        _nearest(edition.headline, brief.headlines) if edition.headline else None,
    )


def _nearest(text: str, offered: Sequence[str]) -> str:
    """A tie goes by the alphabet, since the order of the offer is the ranker's opinion."""
    stems = content_stems(text)
    return max(sorted(offered), key=lambda each: share_found(stems, content_stems(each)))
