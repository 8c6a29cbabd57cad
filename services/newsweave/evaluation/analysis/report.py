"""The figures that `newsweave eval analysis` prints."""

from safetensors.numpy import save_file

from newsweave.config.models import ModelSettings
from newsweave.evaluation.analysis.corpus import read_labelled
from newsweave.evaluation.analysis.scoring import score
from newsweave.models.analyser import load_tagger
from newsweave.models.download import model_folder
from newsweave.nlp.tagger import WEIGHTS

HELD_OUT_EVERY = 8
EPOCHS = 3


def report(settings: ModelSettings, refit: bool) -> dict[str, float]:
    articles = read_labelled()
    if refit:
        from newsweave.evaluation.analysis.training import train

        training = [each for at, each in enumerate(articles) if at % HELD_OUT_EVERY]
        save_file(train(training, model_folder(settings.tagger_model, "tagger_model"), EPOCHS), WEIGHTS)
    scores = score(load_tagger(settings.tagger_model), articles[::HELD_OUT_EVERY])
    return {name: round(each, 3) for name, each in scores.items()}
