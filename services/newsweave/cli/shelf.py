"""A model's versions, for a command that works on the database itself. The system may be running."""

from collections.abc import Sequence

from newsweave.cli.backends import has_database, open_store
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.registry.deployment import BUILT_IN
from newsweave.registry.weights import Tensors
from newsweave.storage.database import Database
from newsweave.storage.encoders import check_encoder
from newsweave.storage.tables.trainer import model_versions
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.releases import Releases


class Shelf:
    def __init__(self, settings: Settings, database: Database, name: str) -> None:
        self.database = database
        self._releases = Releases(settings, database, name)

    def live_version(self) -> int:
        with self.database.transaction() as tx:
            return self._releases.deployment(tx).live

    def load(self, version: int) -> Tensors | None:
        """None for the built-in model."""
        if version == BUILT_IN:
            return None
        name = self._releases.name
        with self.database.transaction() as tx:
            if not tx.rows(model_versions.select().filter_by(name=name, version=version)):
                raise SetupError(f"The {name} model has no version {version}.")
        return self._releases.store.load(name, version)

    def add(self, candidate: Candidate, rival: int) -> str:
        """Promotes it if it passed against the version that is still live. Says what became of it."""
        version = self._releases.add(candidate)
        with self.database.transaction() as tx:
            if is_promoted := candidate.passed and self._releases.hold(tx).live == rival:
                self._releases.promote(tx, version)
        self._releases.prune()
        scores = "".join(f" {name}={value:g}" for name, value in candidate.scores.items())
        return f"Version {version} is {'live' if is_promoted else 'stored, but not promoted'}.{scores}"


def load_versions(settings: Settings, name: str, versions: Sequence[int] = ()) -> list[Tensors | None]:
    """The live one if none is named. The built-in model is None, and needs no data folder."""
    if not any(versions) and not has_database(settings):
        return [None] * max(1, len(versions))
    shelf = Shelf(settings, open_store(settings), name)
    return list(map(shelf.load, versions or [shelf.live_version()]))


def shelf_for_training(settings: Settings, name: str, *, may_start: bool) -> Shelf:
    """A version stored under another encoder's name would be called live, and never be served."""
    database = open_store(settings, may_start=may_start)
    with database.transaction() as tx:
        check_encoder(tx, settings.encoder_model)
    return Shelf(settings, database, name)
