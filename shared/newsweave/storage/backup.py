"""Backups that are consistent while the system runs, and restores that never overwrite."""

import os
import shutil
import sqlite3
import subprocess
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, text

from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.storage.data_folder import LOCK_FILE
from newsweave.storage.database import (
    DATABASE_FILE,
    Database,
    libpq_options,
    postgresql_engine,
    postgresql_url,
)
from newsweave.storage.tombstones import LOG_FILE

MODELS = "models"
# Names the folder that was backed up, where a restore looks for later tombstones.
ORIGIN = "origin"
_OWN_SCHEMA = (
    "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('alembic_version')"
)
_MAY_REMAIN = ("lost+found", LOCK_FILE, LOG_FILE.format("*"))


@dataclass(frozen=True)
class DataFolder:
    """Its backup is a zip of the database and the trained models. The index is rebuilt at each start."""

    path: Path

    def __str__(self) -> str:
        return f"the folder {self.path}"

    def require_data(self) -> None:
        if not (self.path / DATABASE_FILE).is_file():
            raise SetupError(f"There is no Newsweave data in {self.path}. Give its folder with --data-dir.")

    def dump(self, file: Path) -> None:
        self.require_data()
        snapshot = file.with_name(DATABASE_FILE)
        with closing(sqlite3.connect(self.path / DATABASE_FILE, timeout=30)) as database:
            database.execute("VACUUM INTO ?", [str(snapshot)])
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(snapshot, DATABASE_FILE)
            archive.writestr(ORIGIN, os.fsencode(self.path.resolve()))
            # A model's file is written before its row, so these include all that the snapshot names.
            for model in (self.path / MODELS).rglob("*"):
                archive.write(model, model.relative_to(self.path))

    @contextmanager
    def restoring(self, file: Path) -> Iterator[tuple[Path, Path | None]]:
        """Yields the database before it takes its place, and the folder that it was copied from."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not all(any(map(each.match, _MAY_REMAIN)) for each in self.path.iterdir()):
                raise SetupError(f"{self.path} is not empty. Restore to a new folder with --data-dir.")
            with zipfile.ZipFile(file) as archive, TemporaryDirectory(dir=self.path) as staging:
                archive.getinfo(DATABASE_FILE)
                archive.extractall(staging)
                origin = Path(os.fsdecode(archive.read(ORIGIN))) if ORIGIN in archive.namelist() else None
                yield Path(staging, DATABASE_FILE), origin
                # The database comes last, so a folder that has it is complete.
                for name in (MODELS, DATABASE_FILE):
                    if (part := Path(staging, name)).exists():
                        part.rename(self.path / name)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError) as error:
            raise SetupError(f"{file} is damaged, or is not the backup of a data folder: {error}") from None
        except OSError as error:
            raise SetupError(f"Cannot restore to {self.path}: {error}") from None


@dataclass(frozen=True)
class ClusterDatabase:
    """Its backup is pg_dump's custom format. It holds the Kafka offsets, and Qdrant is rebuilt from it."""

    url: URL

    def __str__(self) -> str:
        return f"the database {self.url.database}"

    def dump(self, file: Path) -> None:
        if not (schema := self._ask(_OWN_SCHEMA)):
            raise SetupError(f"There is no Newsweave data in {self}.")
        self._run("pg_dump", "--format=custom", f"--schema={schema}", f"--file={file}")

    def restore(self, file: Path) -> None:
        if self._ask(_OWN_SCHEMA):
            raise SetupError(f"Newsweave's tables are already in {self}. Restore to an empty one.")
        # Told to restore one schema, it does not try to create it.
        schema = self._ask("SELECT current_schema()")
        options = ["--single-transaction", "--no-owner", "--no-privileges"]
        self._run("pg_restore", *options, *([f"--schema={schema}"] if schema else []), str(file.absolute()))
        if not self._ask(_OWN_SCHEMA):
            raise SetupError(
                f"{file} has no Newsweave tables in the schema that this URL uses. "
                "Give it the search_path of the database that was backed up."
            )

    def _ask(self, query: str) -> str | None:
        engine = postgresql_engine(self.url.render_as_string(hide_password=False))
        with closing(Database(engine)) as database, database.transaction() as tx:
            answer: str | None = tx.value(text(query))
        return answer

    def _run(self, program: str, *arguments: str) -> None:
        from psycopg.conninfo import make_conninfo

        if not shutil.which(program):
            raise SetupError(f"Install PostgreSQL's client, no older than the server: {program} is missing.")
        options = libpq_options(self.url)
        # Other users can read a command line, so the password goes in the environment.
        secret = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
        command = [program, "--no-password", f"--dbname={make_conninfo(**options)}", *arguments]
        done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True)
        if done.returncode:
            raise SetupError(done.stderr.strip())


def store_of(settings: Settings, folder: Path | None) -> DataFolder | ClusterDatabase:
    if settings.database_url and not folder:
        return ClusterDatabase(postgresql_url(settings.database_url.get_secret_value()))
    return DataFolder((folder or settings.data_dir).expanduser())


def write_backup(store: DataFolder | ClusterDatabase, file: Path) -> None:
    """The file appears only once it is whole, and only its owner may read it. Raises `SetupError`."""
    if file.exists():
        raise SetupError(f"{file} exists. Give another name.")
    try:
        with TemporaryDirectory(dir=file.parent) as staging:
            store.dump(whole := Path(staging, "backup"))
            whole.chmod(0o600)
            with whole.open("rb+") as written:
                os.fsync(written.fileno())
            whole.rename(file)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Cannot back up {store} to {file}: {error}") from None
