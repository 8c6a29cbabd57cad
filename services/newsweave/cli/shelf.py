"""A model's versions, for a command that works on the database itself. The system may be running."""

from newsweave.cli.backends import open_database
from newsweave.config.errors import SetupError, Unavailable
from newsweave.config.settings import Settings
from newsweave.registry.deployment import BUILT_IN
from newsweave.registry.weights import Tensors
from newsweave.storage.database import DATABASE_FILE, Database, sqlite_engine
from newsweave.storage.schema import migrate
from newsweave.storage.tables.trainer import model_versions
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.releases import Releases


def has_database(settings: Settings) -> bool:
    return bool(settings.database_url) or (settings.data_dir / DATABASE_FILE).exists()


class Shelf:
    def __init__(self, settings: Settings, name: str) -> None:
        """Starts a data folder if there is none. Raises `SetupError`."""
        self.database = open_database(settings) if settings.database_url else _embedded(settings)
        self._releases = Releases(settings, self.database, name)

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
        try:
            return self._releases.store.load(name, version)
        except Unavailable as error:
            raise SetupError(str(error)) from None

    def add(self, candidate: Candidate, rival: int) -> str:
        """Promotes it if it passed against the version that is still live. Says what became of it."""
        version = self._releases.add(candidate)
        with self.database.transaction() as tx:
            if is_promoted := candidate.passed and self._releases.hold(tx).live == rival:
                self._releases.promote(tx, version)
        self._releases.prune()
        scores = "".join(f" {name}={value:g}" for name, value in candidate.scores.items())
        return f"Version {version} is {'live' if is_promoted else 'stored, but not promoted'}.{scores}"


def _embedded(settings: Settings) -> Database:
    is_new = not has_database(settings)
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot use {settings.data_dir} as the data folder: {error.strerror}") from None
    database = Database(sqlite_engine(settings.data_dir / DATABASE_FILE))
    if is_new:
        migrate(database.engine)
    return database
