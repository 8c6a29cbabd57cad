"""When to train, and what becomes of the result."""

import logging
from dataclasses import dataclass

from prometheus_client import Counter
from sqlalchemy import select

from newsweave.config.durations import HOUR
from newsweave.config.errors import Unavailable
from newsweave.registry.deployment import BUILT_IN
from newsweave.registry.weights import Tensors
from newsweave.runtime.service import Context
from newsweave.storage.encoders import check_encoder
from newsweave.storage.tables.trainer import training_runs
from newsweave.storage.transaction import Transaction
from newsweave.trainer.isolation import train_apart
from newsweave.trainer.recipe import Candidate, Recipe
from newsweave.trainer.releases import Releases

log = logging.getLogger(__name__)
RUNS = Counter("newsweave_training_runs", "Training runs.", ["model", "outcome"])
REQUESTED = "requested"
# A busy site has enough new clicks again before a run has ended.
SHORTEST_PAUSE_SECONDS = 900


def request_run(tx: Transaction, name: str) -> None:
    tx.upsert(training_runs, [{"name": name, "time": tx.now, "examples": 0, "outcome": REQUESTED}])


@dataclass
class Tally:
    """The examples since the last run. Each look counts only what has come since the one before."""

    since: float = -1
    counted_to: float = 0
    examples: int = 0

    def count(self, tx: Transaction, recipe: Recipe, since: float) -> int:
        if since != self.since:
            self.since, self.counted_to, self.examples = since, since, 0
        self.examples += recipe.new_examples(tx, self.counted_to)
        self.counted_to = tx.now
        return self.examples


def train_if_due(context: Context, recipe: Recipe, tally: Tally | None = None) -> None:
    """May block for minutes."""
    settings, database = context.settings, context.database
    releases = Releases(settings, database, recipe.name)
    with database.transaction() as tx:
        started, rival = tx.now, releases.deployment(tx).live
        last = next(iter(tx.rows(select(training_runs).filter_by(name=recipe.name))), None)
        since = last.time if last else 0.0
        requested = last is not None and last.outcome == REQUESTED
        scheduled = settings.training_enabled and recipe.scheduled(settings)
        if not requested and (not scheduled or started - since < SHORTEST_PAUSE_SECONDS):
            return
        examples = (tally or Tally()).count(tx, recipe, since)
    overdue = started - since >= settings.retrain_hours * HOUR
    if not (requested or examples >= recipe.enough(settings) or (examples and overdue)):
        return
    try:
        with database.transaction() as tx:
            check_encoder(tx, settings.encoder_model)
        candidate = train_apart(context, recipe.name, _weights(releases, rival))
        outcome = _release(context, releases, candidate, rival)
    # A run that left no outcome would start again at once, and whoever asked for it would wait for ever.
    except Exception as error:
        if context.stopping.is_set():
            return
        outcome = f"failed: {error}"
    log.log(
        logging.ERROR if outcome.startswith("failed") else logging.INFO, "%s model: %s", recipe.name, outcome
    )
    RUNS.labels(recipe.name, outcome.partition(":")[0]).inc()
    with database.transaction() as tx:
        tx.upsert(
            training_runs, [{"name": recipe.name, "time": started, "examples": examples, "outcome": outcome}]
        )
    releases.prune()


def _weights(releases: Releases, version: int) -> Tensors | None:
    """Replicas that cannot load a version fall back to the built-in model, which is then the one to beat."""
    try:
        return None if version == BUILT_IN else releases.store.load(releases.name, version)
    except Unavailable as error:
        log.error("%s", error)
        return None


def _release(context: Context, releases: Releases, candidate: Candidate | None, rival: int) -> str:
    if candidate is None:
        return "skipped: too little data"
    version = releases.add(candidate)
    if not candidate.passed:
        return f"refused: version {version} did not beat version {rival}"
    with context.database.transaction() as tx:
        now = releases.hold(tx)
        if now.live != rival:
            return f"kept: version {version} beat version {rival}, which is no longer live"
        if not (percent := context.settings.trial_percent):
            releases.promote(tx, version)
            return f"promoted: version {version} beat version {rival}"
        if now.percent:
            return f"kept: version {version} beat version {rival}, but version {now.challenger} is on trial"
        releases.challenge(tx, version, percent)
        return f"on trial: version {version} beat version {rival}"
