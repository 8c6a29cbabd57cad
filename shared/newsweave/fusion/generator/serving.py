"""Asks the live adapter what to tell, on this machine or on the LLM server."""

import logging
from collections.abc import Sequence

from newsweave.config.errors import Unavailable
from newsweave.fusion.assembly import Choice
from newsweave.fusion.generator.audience import load_audience, served_ranker
from newsweave.fusion.generator.brief import MARK, MAX_TOKENS, PROMPT, brief_for, follow
from newsweave.fusion.plan import plan
from newsweave.models.llm import Llm, load_llm, local_llm_apart
from newsweave.models.prompts import prompt_version
from newsweave.registry.notes import note
from newsweave.registry.serving import Served
from newsweave.registry.weights import Tensors
from newsweave.runtime.job_calls import OwnLlm
from newsweave.runtime.service import Context
from newsweave.storage.entries import Entry
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
GENERATOR = "generator"


class Generator:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._served = Served[Llm | None](context.settings, context.database, GENERATOR, self._load, None)
        self._ranker = served_ranker(context.settings, context.database)

    def choose(self, tx: Transaction, narrative_id: str, references: Sequence[Entry]) -> Choice | None:
        """None if no adapter answers for these readers, or it chooses what would be told anyway."""
        context, settings = self._context, self._context.settings
        version, llm = self._served.get(tx, narrative_id)
        if llm is None:
            return None
        if not (audience := load_audience(tx, context.catalog, narrative_id, self._ranker.get(tx)[1])):
            return None
        brief = brief_for(references, audience, context.encoder.encode, settings)
        try:
            reply = OwnLlm(llm).chat(brief.messages, MAX_TOKENS)
        except (Unavailable, ValueError) as error:
            # vLLM refuses an adapter that it lacks. Were the server down, the ordinary writer will say so.
            log.warning("Version %d of the generator did not answer. %s", version, error)
            return None
        if not reply.text.lstrip().startswith(MARK):
            log.warning("The base model answered for version %d of the generator. Roll it out.", version)
            return None
        choice = follow(brief, reply)
        return choice if choice.title or choice.plan.facts != plan(references).facts else None

    def _load(self, tensors: Tensors) -> Llm:
        settings, name = self._context.settings, note(tensors, "name")
        if note(tensors, "prompt") != prompt_version(*PROMPT):
            raise ValueError("it was trained on another prompt than this release uses")
        if settings.llm_url:
            return load_llm(settings.model_copy(update={"llm_model": name}))
        return local_llm_apart(settings, tensors)
