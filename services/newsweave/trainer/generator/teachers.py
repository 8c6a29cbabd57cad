"""Where the narratives to imitate come from. Only wording that passes serving's review is taught."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.config.settings import Settings
from newsweave.fusion.checking import Entailment
from newsweave.fusion.generator.brief import KEEP, Brief, follow
from newsweave.fusion.plan import plan
from newsweave.fusion.writing import write
from newsweave.models.llm import Llm, Reply
from newsweave.text.sentences import split_sentences
from newsweave.text.words import content_stems, share_found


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


def from_llm(brief: Brief, llm: Llm, entailment: Entailment, settings: Settings) -> str:
    """The reply that asks for the narrative that this LLM would serve with no adapter."""
    picks = plan(brief.references)
    draft = write(picks, llm, entailment, settings)
    lines = {
        pick.text: sentence.text if sentence.generated else KEEP
        for pick, sentence in zip(picks.facts, draft.sentences, strict=True)
    }
    return brief.answer(lines)


def from_editor(brief: Brief, edition: Edition, entailment: Entailment, settings: Settings) -> str:
    """The headline and the sentences nearest to the editor's, in the editor's words where they pass."""
    lines: dict[str, str] = {}
    for sentence in split_sentences(edition.summary):
        lines.setdefault(_nearest(sentence, brief.sentences), sentence)
    draft = follow(brief, Reply(brief.answer(lines), "editor", cut_off=False), entailment, settings)
    passed = {sentence.evidence for sentence in draft.sentences if sentence.generated}
    return brief.answer(
        {text: wording if text in passed else KEEP for text, wording in lines.items()},
        _nearest(edition.headline, brief.headlines) if edition.headline else None,
    )


def _nearest(text: str, offered: Sequence[str]) -> str:
    """A tie goes by the alphabet, since the order of the offer is the ranker's opinion."""
    stems = content_stems(text)
    return max(sorted(offered), key=lambda each: share_found(stems, content_stems(each)))
