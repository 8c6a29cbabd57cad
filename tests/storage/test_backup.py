from pathlib import Path

import pytest
from sqlalchemy import select

from newsweave.cli.restore import restore
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.storage.backup import DataFolder, write_backup
from newsweave.storage.database import Database, postgresql_engine
from newsweave.storage.schema import check_format
from newsweave.storage.tables.runtime import sequences
from tests.support.processes import newsweave
from tests.support.servers import tool


def test_a_running_systems_folder_is_restored_with_its_feeds_and_models(sample, start_system, tmp_path):
    sample.click("ana", sample.feed_ids()[0])
    data = sample.context.settings.data_dir
    (data / "models").mkdir(exist_ok=True)
    (data / "models/weights").write_bytes(b"trained")
    assert newsweave("backup", tmp_path / "copy.zip", "--data-dir", data).returncode == 0
    assert newsweave("restore", tmp_path / "copy.zip", "--data-dir", tmp_path / "restored").returncode == 0

    restored = start_system(data_dir=tmp_path / "restored")
    assert restored.profile("ana") == sample.profile("ana")
    assert restored.context.index.article_ids() == sample.context.index.article_ids() != set()
    assert (tmp_path / "restored/models/weights").read_bytes() == b"trained"
    assert (tmp_path / "copy.zip").stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten_and_a_damaged_backup_leaves_nothing(system, tmp_path):
    used, file = DataFolder(system.context.settings.data_dir), tmp_path / "copy.zip"
    write_backup(used, file)
    with pytest.raises(SetupError, match="exists"):
        write_backup(used, file)
    with pytest.raises(SetupError, match="not empty"):
        restore(Settings(), used, file, [])
    with pytest.raises(SetupError, match="no Newsweave data"):
        write_backup(DataFolder(tmp_path / "mistyped"), tmp_path / "other.zip")
    whole = file.read_bytes()
    for damaged in (b"", whole[:-100], whole[:200] + bytes(50) + whole[250:]):
        file.write_bytes(damaged)
        with pytest.raises(SetupError, match="damaged"):
            restore(Settings(), DataFolder(tmp_path / "new"), file, [])
        assert list((tmp_path / "new").iterdir()) == []


def test_a_clusters_database_is_restored_only_into_an_empty_one(
    postgres, postgresql_database, postgresql_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(Path(tool("pg_dump")).parent), prepend=":")
    url = postgres.new_database()
    with postgresql_database.transaction() as tx:
        tx.advance("kept", 7)
    assert newsweave("backup", tmp_path / "copy.dump", database_url=postgresql_url).returncode == 0
    assert "already in" in newsweave("restore", tmp_path / "copy.dump", database_url=postgresql_url).stderr
    assert newsweave("restore", tmp_path / "copy.dump", database_url=url).returncode == 0
    restored = Database(postgresql_engine(url))
    check_format(restored)
    with restored.transaction() as tx:
        assert ("kept", 7) in tx.rows(select(sequences))
    restored.engine.dispose()
