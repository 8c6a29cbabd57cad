from functools import cache

from newsweave.config.settings import Settings


@cache
def _model():
    from newsweave.models.entailment import EntailmentModel

    return EntailmentModel(Settings().checker_model)


def entailment(pairs):
    """The real checker, loaded once for all tests."""
    return _model().score(pairs)
