import pytest

from newsweave.cli.shelf import load_versions, shelf_for_training
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings


def test_reading_starts_no_data_folder(tmp_path):
    settings = Settings(data_dir=tmp_path / "mistyped")
    assert load_versions(settings, "headlines") == load_versions(settings, "headlines", [0]) == [None]
    with pytest.raises(SetupError, match="no Newsweave data"):
        load_versions(settings, "headlines", [0, 1])
    assert not settings.data_dir.exists()


def test_training_is_refused_under_another_encoder_than_the_datas(system):
    settings = system.context.settings.model_copy(update={"encoder_model": "another"})
    with pytest.raises(SetupError, match="was embedded with"):
        shelf_for_training(settings, "headlines", may_start=True)


def test_a_newer_releases_folder_is_refused(tmp_path):
    settings = Settings(data_dir=tmp_path)
    with shelf_for_training(settings, "headlines", may_start=True).database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer Newsweave"):
        load_versions(settings, "headlines")
