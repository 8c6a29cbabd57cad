"""Records versions, and changes which of them serve."""

from dataclasses import asdict, replace
from typing import Literal

from sqlalchemy import select

from newsweave.config.settings import Settings
from newsweave.events.models import MODELS, ModelChanged
from newsweave.registry.deployment import BUILT_IN, Deployment, load_deployment
from newsweave.registry.weights import WeightStore
from newsweave.storage.database import Database
from newsweave.storage.tables.trainer import deployments, model_versions
from newsweave.storage.transaction import Transaction
from newsweave.trainer.recipe import Candidate

KEPT_VERSIONS = 20
KEPT_ROLLBACKS = 5


class Impossible(Exception):
    """The change does not fit the versions that there are. The message says why."""


class Releases:
    def __init__(self, settings: Settings, database: Database, name: str) -> None:
        self.name = name
        self.store = WeightStore(settings, database)
        self._database = database
        self._encoder = settings.encoder_model

    def deployment(self, tx: Transaction) -> Deployment:
        return load_deployment(tx, self.name, self._encoder)

    def add(self, candidate: Candidate) -> int:
        """Stores a version without serving it. A number is never given twice."""
        with self._database.transaction() as tx:
            version = tx.advance(f"{model_versions.name}:{self.name}")
        row = self.store.save(self.name, version, candidate.tensors) | {
            "name": self.name,
            "version": version,
            "encoder": self._encoder,
            "passed": candidate.passed,
            "scores": candidate.scores,
        }
        with self._database.transaction() as tx:
            tx.execute(model_versions.insert().values(created_at=tx.now, **row))
        return version

    def promote(self, tx: Transaction, version: int) -> None:
        old = self.hold(tx)
        self._check(tx, version)
        if version != old.live:
            promoted = model_versions.update().filter_by(name=self.name, version=version)
            tx.execute(promoted.values(replaced=old.live))
            self._deploy(tx, self._with_live(old, version), version, "promoted")

    def roll_back(self, tx: Transaction) -> None:
        """To the version that the live one replaced."""
        old = self.hold(tx)
        if old.live == BUILT_IN:
            raise Impossible("The built-in model is live, so there is nothing to roll back")
        versions = self._predecessors(tx)
        earlier = versions[old.live] if versions[old.live] in versions else BUILT_IN
        # Two versions that replaced each other would otherwise take turns for ever.
        tx.execute(model_versions.update().filter_by(name=self.name, version=old.live).values(replaced=None))
        self._deploy(tx, self._with_live(old, earlier), earlier, "rolled_back")

    def challenge(self, tx: Transaction, version: int, percent: int) -> None:
        """Zero percent ends the trial."""
        old = self.hold(tx)
        if percent:
            self._check(tx, version)
            if version == old.live:
                raise Impossible(f"Version {version} is already live")
        self._deploy(tx, replace(old, challenger=version, percent=percent), version, "challenger")

    def hold(self, tx: Transaction) -> Deployment:
        """The deployment, which nobody else can change until the transaction ends."""
        tx.lock(deployments.name)
        return self.deployment(tx)

    def prune(self) -> None:
        """Keeps the latest versions, those in use, and those that a few rollbacks would reach."""
        with self._database.transaction() as tx:
            deployment, versions = self.hold(tx), self._predecessors(tx)
            kept = {*sorted(versions)[-KEPT_VERSIONS:], deployment.challenger}
            for live in tx.column(select(deployments.c.live).filter_by(name=self.name)):
                for _ in range(KEPT_ROLLBACKS + 1):
                    kept.add(live)
                    live = versions.get(live, BUILT_IN)
            dropped = versions.keys() - kept
            mine = model_versions.delete().filter_by(name=self.name)
            tx.execute(mine.where(model_versions.c.version.in_(dropped)))
        for version in dropped:
            self.store.delete(self.name, version)

    def _predecessors(self, tx: Transaction) -> dict[int, int]:
        rows = tx.rows(select(model_versions.c.version, model_versions.c.replaced).filter_by(name=self.name))
        return {version: replaced or BUILT_IN for version, replaced in rows}

    def _check(self, tx: Transaction, version: int) -> None:
        if version == BUILT_IN:
            return
        encoder = tx.value(select(model_versions.c.encoder).filter_by(name=self.name, version=version))
        if encoder is None:
            raise Impossible(f"The {self.name} model has no version {version}")
        if encoder != self._encoder:
            raise Impossible(f"Version {version} learned from the vectors of {encoder}, not {self._encoder}")

    @staticmethod
    def _with_live(old: Deployment, version: int) -> Deployment:
        return Deployment(version) if version == old.challenger else replace(old, live=version)

    def _deploy(
        self,
        tx: Transaction,
        new: Deployment,
        version: int,
        change: Literal["promoted", "rolled_back", "challenger"],
    ) -> None:
        tx.upsert(deployments, [{"name": self.name, "encoder": self._encoder} | asdict(new)])
        tx.emit(MODELS, [ModelChanged(name=self.name, version=version, change=change, time=tx.now)])
