"""The generator learns from the narratives that readers were shown, if the operator has switched that on."""

from sqlalchemy import func, select

from newsweave.config.settings import Settings
from newsweave.fusion.generator.serving import GENERATOR
from newsweave.registry.weights import Tensors
from newsweave.storage.database import Database
from newsweave.storage.tables.narratives import demand
from newsweave.storage.transaction import Transaction
from newsweave.trainer.generator.demand import MIN_EXAMPLES, shown_briefs
from newsweave.trainer.recipe import Candidate, Recipe
from newsweave.trainer.worklog import passing_worklog

MAX_EXAMPLES = 1_000
NEW_NARRATIVES = 5_000


def train(settings: Settings, database: Database, live: Tensors | None) -> Candidate | None:
    if not settings.llm_enabled:
        return None

    from newsweave.models.device import HALF_THREADS, use_threads
    from newsweave.models.encoder import Encoder
    from newsweave.trainer.generator.training import Example, train_generator

    use_threads(HALF_THREADS)
    encode = Encoder(settings.encoder_model).encode
    briefs = shown_briefs(settings, database, encode, MAX_EXAMPLES)
    if len(briefs) < MIN_EXAMPLES:
        return None
    with passing_worklog(settings, database, GENERATOR) as worklog:
        _, candidate = train_generator(list(map(Example, briefs)), live, encode, settings, worklog)
    return candidate


def new_narratives(tx: Transaction, since: float) -> int:
    return int(tx.value(select(func.count(demand.c.narrative_id.distinct())).where(demand.c.time > since)))


RECIPE = Recipe(
    GENERATOR, train, new_narratives, lambda _: NEW_NARRATIVES, lambda settings: settings.generator_training
)
