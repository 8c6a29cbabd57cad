"""The models' answers during a run, each worked out once."""

from collections.abc import Sequence
from functools import cache

from newsweave.fusion.generator.brief import MAX_TOKENS, Brief
from newsweave.models.llm import Reply
from newsweave.models.tuned_llm import TunedLlm
from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors
from newsweave.trainer.worklog import Worklog


def replies_of(base: str, adapter: Tensors | None, briefs: Sequence[Brief], worklog: Worklog) -> list[Reply]:
    """An adapter brings its own base."""
    base, name = (note(adapter, "base"), note(adapter, "name")) if adapter else (base, base)
    llm = cache(lambda: TunedLlm(base, adapter, name))

    def answer(batch: list[Brief]) -> list[dict[str, object]]:
        return list(map(vars, llm().chat_all([each.messages for each in batch], MAX_TOKENS)))

    return [Reply(**each) for each in worklog.map(name, answer, briefs, lambda brief: str(brief.messages))]
