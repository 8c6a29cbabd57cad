import json

import pytest
from huggingface_hub import constants, hf_hub_download

from newsweave.config.errors import SetupError
from newsweave.models.download import model_folder

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
INDEX = "model.safetensors.index.json"
WHOLE = ["config.json", "tokenizer.json", INDEX, *SHARDS]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def cached(cache, files):
    repository, commit = cache / "models--some--model", "a" * 40
    (folder := repository / "snapshots" / commit).mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    for name in files:
        (folder / name).write_text(json.dumps({"weight_map": dict(zip("ab", SHARDS, strict=True))}))
    return folder


def test_a_model_of_which_only_the_tokenizer_is_cached_is_completed(cache, monkeypatch):
    hf_hub_download(SMALL, "tokenizer.json")
    folder = model_folder(SMALL, "encoder_model")
    assert {"model.safetensors", "modules.json"} <= {path.name for path in (cache / folder).iterdir()}
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert model_folder(SMALL, "encoder_model") == folder


@pytest.mark.parametrize("lost", WHOLE)
def test_an_interrupted_download_is_never_taken_for_a_model(cache, monkeypatch, lost):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    cached(cache, set(WHOLE) - {lost})
    with pytest.raises(SetupError, match=f"lacks {lost.removesuffix('.json')}"):
        model_folder("some/model", "llm_model")


def test_a_whole_model_that_another_program_cached_works_offline(cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert str(cached(cache, WHOLE)) == model_folder("some/model", "llm_model")


def test_a_folder_that_lacks_a_shard_is_refused_by_name(cache):
    with pytest.raises(SetupError, match=SHARDS[1]):
        model_folder(str(cached(cache, WHOLE[:-1])), "llm_model")
