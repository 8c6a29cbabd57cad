import pytest

from newsweave.config.settings import Settings


@pytest.fixture(scope="session")
def entailment():
    from newsweave.models.entailment import EntailmentModel

    return EntailmentModel(Settings().checker_model).score
