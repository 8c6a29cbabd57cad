"""Where the narratives to imitate come from. Only wording that passes serving's review is taught."""

from newsweave.config.settings import Settings
from newsweave.fusion.checking import Entailment
from newsweave.fusion.generator.brief import KEEP, Brief, Lines, follow
from newsweave.fusion.selection import select
from newsweave.fusion.writing import write
from newsweave.models.llm import Llm, Reply
from newsweave.text.sentences import split_sentences
from newsweave.text.words import content_stems, share_found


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


def from_llm(brief: Brief, llm: Llm, entailment: Entailment, settings: Settings) -> Lines:
    """The narrative that this LLM would serve with no adapter."""
    picks = select(brief.references)
    draft = write(picks, llm, entailment, settings)
    return {
        pick.text: sentence.text.removeprefix(pick.dateline) if sentence.generated else KEEP
        for pick, sentence in zip(picks, draft.sentences, strict=True)
    }


def from_editor(brief: Brief, summary: str, entailment: Entailment, settings: Settings) -> Lines:
    """The source sentence nearest to each of the editor's, in the editor's words where they pass."""
    lines: dict[str, str] = {}
    for sentence in split_sentences(summary):
        stems = content_stems(sentence)
        nearest = max(brief.sentences, key=lambda text: share_found(stems, content_stems(text)))
        lines.setdefault(nearest, sentence)
    draft = follow(brief, Reply(brief.answer(lines), "editor", cut_off=False), entailment, settings)
    passed = {sentence.evidence for sentence in draft.sentences if sentence.generated}
    return {text: wording if text in passed else KEEP for text, wording in lines.items()}
