import subprocess
import sys

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from newsweave.models.download import model_folder
from newsweave.models.encoder import Encoder
from newsweave.models.int8.bert import BULK_TEXTS, BertEncoder
from newsweave.models.int8.checkpoint import Checkpoint

TEXTS = ["", "Floods", "Müller's café reopens in 東京 🎉", "The council approved the new bridge. " * 80]


@pytest.fixture(scope="module")
def reference(encoder):
    return SentenceTransformer(model_folder(encoder.name, "encoder_model"))


def agreement(encoder, reference):
    return (encoder.encode(TEXTS) * reference.encode(TEXTS, normalize_embeddings=True)).sum(axis=1).min()


def test_vectors_agree_with_sentence_transformers(encoder, reference):
    assert agreement(encoder, reference) > 0.98


def test_a_vector_does_not_depend_on_its_batch(encoder):
    texts = [f"{count} dead in {'very ' * count}heavy storms" for count in range(2 * BULK_TEXTS + 1)]
    alone = np.concatenate([encoder.encode([text]) for text in texts])
    assert np.array_equal(encoder.encode(texts), alone)


@pytest.mark.parametrize(("pooling", "has_graph"), [("mean", True), ("cls", False)])
def test_a_saved_model_keeps_its_pooling_and_length(reference, tmp_path, monkeypatch, pooling, has_graph):
    monkeypatch.setattr(reference[1], "pooling_mode", pooling)
    monkeypatch.setattr(reference, "max_seq_length", 8)
    reference.save(str(tmp_path), create_model_card=False)
    assert BertEncoder.fits(Checkpoint(str(tmp_path))) == has_graph
    assert agreement(Encoder(str(tmp_path)), reference) > 0.98


def test_the_default_encoder_needs_torch_only_for_a_gpu(encoder):
    code = (
        f"import sys; from newsweave.models.encoder import Encoder, has_gpu; Encoder({encoder.name!r}); "
        "assert ('torch' in sys.modules) == has_gpu()"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
