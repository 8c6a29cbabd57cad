import os
from contextlib import ExitStack
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from newsweave.cli.embedded import EmbeddedSystem, open_context
from newsweave.config.settings import Settings
from newsweave.nlp.analysis import text_digest
from newsweave.storage.database import Database, sqlite_engine
from newsweave.storage.schema import migrate
from tests.support.system import SAMPLE_ARTICLES, Clock, System

pytest_plugins = ["tests.support.servers"]

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
for name in [name for name in os.environ if name.startswith("NEWSWEAVE_") and "_TEST_" not in name]:
    del os.environ[name]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    from newsweave.models.encoder import Encoder

    return Encoder(Settings().encoder_model)


@pytest.fixture(scope="session")
def analyser():
    """The real one, but it reads each text only once in a run."""
    from newsweave.models.analyser import load_analyser

    analyser, known = load_analyser(Settings()), {}
    analyse = analyser.analyse

    def remembered(article):
        if (digest := text_digest(article)) not in known:
            known[digest] = analyse(article)
        return known[digest]

    analyser.analyse = remembered
    return analyser


@pytest.fixture(scope="session")
def tiny_llm(tmp_path_factory):
    """The folder of an untrained Llama with a real tokenizer and chat template."""
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    folder = tmp_path_factory.mktemp("tiny-llm")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.5, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def database(sqlite_database):
    return sqlite_database


@pytest.fixture(params=["sqlite", "postgresql"])
def any_database(request):
    return request.getfixturevalue(f"{request.param}_database")


@pytest.fixture
def sqlite_database(tmp_path, clock):
    database = Database(sqlite_engine(tmp_path / "test.db"), clock)
    migrate(database.engine)
    yield database
    database.engine.dispose()


@pytest.fixture
def start_system(tmp_path, encoder, analyser, clock, chosen_store):
    """Starts the system with the given settings. LLM jobs queue up until a test runs them."""
    with ExitStack() as stack:

        def start(**settings):
            context = stack.enter_context(
                open_context(Settings(**{"data_dir": tmp_path / "data"} | settings), encoder, clock)
            )
            embedded = EmbeddedSystem(replace(context, load_analyser=lambda _settings: analyser))
            embedded.runner.start()
            stack.callback(embedded.runner.stop)
            return System(stack.enter_context(TestClient(embedded.app, "http://127.0.0.1")), embedded, clock)

        yield start


@pytest.fixture
def system(start_system):
    return start_system()


@pytest.fixture
def sample(system):
    """The system with the sample articles in it."""
    system.publish(*SAMPLE_ARTICLES)
    return system
