"""The headline writer learns from the stored articles. That can take hours, so it runs only on request."""

from newsweave.config.settings import Settings
from newsweave.models.headlines.proposer import HEADLINES
from newsweave.registry.weights import Tensors
from newsweave.storage.database import Database
from newsweave.trainer.headlines.archive import MIN_TEXTS, count_texts, stored_pairs
from newsweave.trainer.recipe import Candidate, Recipe
from newsweave.trainer.worklog import passing_worklog


def train(settings: Settings, database: Database, live: Tensors | None) -> Candidate | None:
    with database.transaction() as tx:
        pairs = stored_pairs(tx)
    if count_texts(pairs) < MIN_TEXTS:
        return None

    from newsweave.models.device import HALF_THREADS, use_threads
    from newsweave.models.encoder import Encoder
    from newsweave.trainer.headlines.scoring import Bench
    from newsweave.trainer.headlines.training import train_headlines

    use_threads(HALF_THREADS)
    with passing_worklog(settings, database, HEADLINES) as worklog:
        return train_headlines(pairs, live, Bench(settings, Encoder(settings.encoder_model).encode, worklog))


RECIPE = Recipe(HEADLINES, train, lambda tx, since: 0, lambda _: MIN_TEXTS, scheduled=lambda _: False)
