import pytest

from newsweave.config.errors import SetupError
from newsweave.config.settings import load_settings


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    file = tmp_path / "settings.toml"
    file.write_text('port = 1\nhost = "::1"\nllm_model = "saved"', "utf-8-sig")
    monkeypatch.setenv("NEWSWEAVE_PORT", "2")
    monkeypatch.setenv("NEWSWEAVE_HOST", "localhost")
    settings = load_settings(file, port=3, host=None)
    assert (settings.port, settings.host, settings.llm_model) == (3, "localhost", "saved")


def test_a_named_folder_beats_a_clusters_database(monkeypatch):
    monkeypatch.setenv("NEWSWEAVE_DATABASE_URL", "postgresql://127.0.0.1/news")
    assert load_settings(data_dir=None).database_url
    assert load_settings(data_dir="mine").database_url is None


def test_keys_are_read_from_one_variable(monkeypatch):
    monkeypatch.setenv(
        "NEWSWEAVE_API_KEYS", "wire:publish:0123456789abcdef, app:read+admin:0123456789:abcdef"
    )
    keys = [(key.owner, key.scopes, key.secret.get_secret_value()) for key in load_settings().api_keys]
    assert keys == [
        ("wire", {"publish"}, "0123456789abcdef"),
        ("app", {"read", "admin"}, "0123456789:abcdef"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "prot"),
        ('model_store = "ftp://me:hunter2@store"', "model_store"),
        ("port = ", "line 1|end of document"),
        ('api_keys = ["hunter2"]', "OWNER:SCOPES:SECRET"),
        ('api_keys = ["a:read:hunter2"]', "16"),
    ],
)
def test_a_bad_file_names_the_cause_and_no_secret(tmp_path, text, cause):
    file = tmp_path / "settings.toml"
    file.write_text(text)
    with pytest.raises(SetupError, match=cause) as raised:
        load_settings(file)
    assert "hunter2" not in str(raised.value)
