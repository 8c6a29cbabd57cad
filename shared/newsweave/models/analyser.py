"""Loads the models that analyse articles. Each may download for minutes, and raises `SetupError`."""

from safetensors.numpy import load_file

from newsweave.config.errors import SetupError
from newsweave.config.models import SENTENCE_MODEL, TAGGER_MODEL, ModelSettings
from newsweave.models.download import model_folder
from newsweave.models.encoder import Encoder
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.deberta import DebertaClassifier, DebertaEncoder
from newsweave.nlp.analyser import Analyser
from newsweave.nlp.event_kinds import probe
from newsweave.nlp.tagger import LAYERS, WEIGHTS, Tagger
from newsweave.registry.weights import Tensors


def load_analyser(settings: ModelSettings) -> Analyser:
    encoder = Encoder(settings.sentence_model, "sentence_model")
    if encoder.dimensions != probe()[1].shape[1] - 1:
        raise SetupError(f"NEWSWEAVE_SENTENCE_MODEL must be a copy of {SENTENCE_MODEL}.")
    return Analyser(load_tagger(settings.tagger_model), encoder.encode)


def load_tagger(name: str, weights: Tensors | None = None) -> Tagger:
    weights = weights or load_file(WEIGHTS)
    model = Checkpoint(model_folder(name, "tagger_model"), weights)
    if not DebertaClassifier.fits(model) or model.config["vocab_size"] != 251_000:
        raise SetupError(
            f"NEWSWEAVE_TAGGER_MODEL must be a copy of {TAGGER_MODEL}, on which the tagger was trained."
        )
    return Tagger(DebertaEncoder(model, LAYERS), weights)
