import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, DebertaV2Config, DebertaV2ForSequenceClassification

from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.models import torch_classifier
from newsweave.models.download import model_folder
from newsweave.models.entailment import MAX_TOKENS, EntailmentModel
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.deberta import _VERSION_3, DebertaClassifier
from tests.support.checker import checker


def test_the_graph_agrees_with_transformers(tmp_path, monkeypatch):
    monkeypatch.setattr(torch_classifier, "fastest_dtype", lambda: torch.float32)
    real = model_folder(Settings().checker_model, "checker_model")
    sizes = {"hidden_size": 32, "pooler_hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    config = DebertaV2Config.from_pretrained(real, **sizes, num_attention_heads=2, initializer_range=0.25)
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(real).save_pretrained(tmp_path)
    checkpoint = Checkpoint(str(tmp_path))
    assert DebertaClassifier.fits(checkpoint)
    too_long = " ".join(f"Pier {number} is shut." for number in range(200))
    pairs = [("It rained.", "It was wet."), ("Müller left. [SEP] He won.", "He won."), (too_long, "All are.")]
    ours = DebertaClassifier(checkpoint, MAX_TOKENS).logits(pairs)
    theirs = torch_classifier.TorchClassifier(str(tmp_path), MAX_TOKENS).logits(pairs)
    assert np.linalg.norm(np.subtract(ours, theirs)) < 0.05 * np.linalg.norm(theirs)


@pytest.mark.parametrize("name", sorted(_VERSION_3.keys() - {"model_type"}))
def test_a_setting_left_out_fits_the_graph_only_if_transformers_would_assume_the_same(name):
    checkpoint = Checkpoint(model_folder(Settings().checker_model, "checker_model"))
    checkpoint.config.pop(name, None)
    # These have no default in the configuration's class, but one in the model's code.
    unlisted = {"conv_kernel_size": 0, "norm_rel_ebd": "none", "position_buckets": -1, "share_att_key": False}
    assumed = (unlisted | DebertaV2Config().to_dict())[name]
    assert DebertaClassifier.fits(checkpoint) == (assumed == _VERSION_3[name])
    checkpoint.config[name] = "other"
    assert not DebertaClassifier.fits(checkpoint)


def test_a_claim_too_long_to_read_is_not_entailed():
    assert checker.entailment()([("It rained.", "It rained. " * MAX_TOKENS)]) == [0]


def test_a_model_that_is_no_nli_model_is_refused(encoder):
    with pytest.raises(SetupError, match="no 'entailment' label"):
        EntailmentModel(encoder.name)
