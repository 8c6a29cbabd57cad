"""The models' answers during a run, each worked out once."""

from collections.abc import Sequence
from functools import cache

from newsweave.config.settings import Settings
from newsweave.fusion.generator.brief import MAX_TOKENS, Brief
from newsweave.models.llm import Reply
from newsweave.models.local_llm import LocalLlm
from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors
from newsweave.trainer.worklog import Worklog


def replies_of(
    settings: Settings, adapter: Tensors | None, briefs: Sequence[Brief], worklog: Worklog
) -> list[Reply]:
    """As serving in this process would get them. With no adapter, the base model answers."""
    llm = cache(lambda: LocalLlm(settings, adapter))

    def answer(batch: list[Brief]) -> list[dict[str, object]]:
        return [vars(llm().chat(each.messages, MAX_TOKENS)) for each in batch]

    name = note(adapter, "name") if adapter else settings.llm_model
    return [Reply(**each) for each in worklog.map(name, answer, briefs, lambda brief: str(brief.messages))]
