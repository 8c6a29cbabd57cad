import socket

import pytest

from newsweave.cli.embedded import open_context
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.storage.encoders import stored_encoder
from tests.support.processes import newsweave


def test_a_public_address_is_refused_without_keys(tmp_path):
    result = newsweave("up", "--host", "0.0.0.0", cwd=tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "NEWSWEAVE_API_KEYS" in result.stderr


def test_a_missing_source_and_a_port_in_use_get_plain_messages(tmp_path):
    assert "absent.csv: no such file" in newsweave("up", "absent.csv", cwd=tmp_path).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Try another --port" in newsweave("up", "--port", taken.getsockname()[1], cwd=tmp_path).stderr


def test_a_data_folder_has_one_process(system, encoder):
    with pytest.raises(SetupError, match="Another Newsweave"), open_context(system.context.settings, encoder):
        pass


def test_the_data_follows_a_changed_encoder(tmp_path, encoder, monkeypatch):
    settings = Settings(data_dir=tmp_path)
    with open_context(settings, encoder):
        monkeypatch.setattr(encoder, "name", "another")
    with open_context(settings, encoder) as context, context.database.transaction() as tx:
        assert stored_encoder(tx) == "another"
