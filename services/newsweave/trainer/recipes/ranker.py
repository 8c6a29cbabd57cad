"""The ranker learns from the earlier lists, and must beat the live model on the later ones."""

from contextlib import suppress

import numpy as np
from sqlalchemy import func, select

from newsweave.config.settings import Settings
from newsweave.registry.deployment import RANKER
from newsweave.registry.weights import Tensors
from newsweave.scoring.accuracy import auc, bootstrap
from newsweave.scoring.listings import split_in_time
from newsweave.scoring.model import BuiltIn, Model, Trained
from newsweave.scoring.replay import replay
from newsweave.storage.database import Database
from newsweave.storage.tables.profiles import interactions
from newsweave.storage.transaction import Transaction
from newsweave.trainer.ranker.journal import load_articles_of, load_log
from newsweave.trainer.recipe import Candidate, Recipe

JUDGED_SHARE = 0.2
MIN_JUDGED_LISTS = 50
# One reader's habits, or one script's, must not choose everyone's model.
MIN_JUDGED_READERS = 10


def train(settings: Settings, database: Database, live: Tensors | None) -> Candidate | None:
    with database.transaction() as tx:
        log = load_log(tx)
        earlier, later = split_in_time(log.listings, JUDGED_SHARE)
        readers = {each.reader_id for each in later}
        if min(len(earlier), len(later)) < MIN_JUDGED_LISTS or len(readers) < MIN_JUDGED_READERS:
            return None
        if not (entries := load_articles_of(tx, log)):
            return None

    from newsweave.models.device import HALF_THREADS, use_threads
    from newsweave.trainer.ranker.examples import Corpus
    from newsweave.trainer.ranker.fitting import fit_ranker, latest_examples

    use_threads(HALF_THREADS)
    corpus = Corpus(entries)
    examples = latest_examples(log, entries, corpus, earlier)
    tensors = fit_ranker(corpus, examples)
    models = Trained(tensors), _as_served(live)
    judged = [
        (listing.reader_id, [100 * auc(model.score(evidence), listing.labels) for model in models])
        for listing, evidence in replay(log, entries, later)
    ]
    new, old = np.array([pair for _, pair in judged]).T
    [gain] = bootstrap((new - old)[:, None], [reader_id for reader_id, _ in judged])
    scores = {
        "auc": new.mean(),
        "live_auc": old.mean(),
        "gain": gain.mean,
        "gain_low": gain.low,
        "gain_high": gain.high,
    }
    sizes = {"trained_lists": len(examples), "judged_lists": len(judged)}
    is_sound = all(np.isfinite(each).all() for each in tensors.values())
    return Candidate(
        tensors,
        {name: round(float(value), 2) for name, value in (scores | sizes).items()},
        is_sound and gain.low > 0,
    )


def _as_served(live: Tensors | None) -> Model:
    with suppress(ValueError):
        return Trained(live or {})
    return BuiltIn()


def new_clicks(tx: Transaction, since: float) -> int:
    return int(
        tx.value(
            select(func.count()).where(interactions.c.received_at > since, interactions.c.kind == "click")
        )
    )


RECIPE = Recipe(RANKER, train, new_clicks, lambda settings: settings.retrain_clicks)
