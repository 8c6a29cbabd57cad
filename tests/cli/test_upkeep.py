from sqlalchemy import func, select
from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.cli.restore import restore
from newsweave.embedding.service import claim_encoder
from newsweave.models.download import model_folder
from newsweave.storage.backup import DataFolder, write_backup
from newsweave.storage.database import DATABASE_FILE, Database, postgresql_engine, sqlite_engine
from newsweave.storage.encoders import stored_encoder
from newsweave.storage.schema import migrate
from newsweave.storage.tables.embedding import staged_vectors
from tests.support.ferry import FIRE
from tests.support.processes import newsweave


def test_reembed_stages_beside_a_running_system_and_switches_only_a_stopped_one(system, encoder, tmp_path):
    def reembed(folder, name, *options):
        arguments = ["reembed", "--data-dir", str(folder), *options]
        return CliRunner().invoke(app, arguments, env={"NEWSWEAVE_ENCODER_MODEL": name}).output

    running, stopped = system.context.settings.data_dir, tmp_path / "stopped"
    other = model_folder(encoder.name, "encoder_model")
    system.publish(FIRE)
    assert "in use already" in reembed(running, encoder.name)
    assert "add --switch" in reembed(running, other)
    with system.context.database.transaction() as tx:
        assert tx.value(select(func.count()).select_from(staged_vectors)) == 2
    assert "Another Newsweave" in reembed(running, other, "--switch")

    write_backup(DataFolder(running), tmp_path / "backup")
    restore(system.context.settings, DataFolder(stopped), tmp_path / "backup", [])
    assert "is in use." in reembed(stopped, other, "--switch")
    with Database(sqlite_engine(stopped / DATABASE_FILE)).transaction() as tx:
        assert stored_encoder(tx) == other


def test_reembed_does_not_count_itself_as_a_clusters_running_service(postgres, encoder):
    url, other = postgres.new_database(), model_folder(encoder.name, "encoder_model")
    variables = {"database_url": url, "encoder_model": other}
    database = Database(postgresql_engine(f"{url}?application_name=test"))
    assert "newsweave migrate" in newsweave("reembed", **variables).stderr
    migrate(database.engine)
    with database.transaction() as tx:
        claim_encoder(tx, encoder.name)
    assert "is in use." in newsweave("reembed", "--switch", **variables).stdout
    with database.transaction() as tx:
        assert stored_encoder(tx) == other
    database.engine.dispose()
