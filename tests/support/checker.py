from newsweave.config.settings import Settings
from newsweave.fusion.checking import Checker
from newsweave.fusion.writing import Writer


def _load(name):
    from newsweave.models.entailment import EntailmentModel

    return EntailmentModel(name).score


# The real models, each loaded once for all tests.
checker = Checker(Settings(), _load)
# Shows what the exact comparisons catch by themselves.
credulous = Checker(Settings(), lambda _name: lambda pairs: [1.0] * len(pairs))


def writer_of(system, llm):
    settings = system.context.settings
    return Writer(llm, checker, system.context.load_analyser(settings), settings)
