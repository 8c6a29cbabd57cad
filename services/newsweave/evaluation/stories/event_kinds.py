"""Fits the probe for kinds of event on invented sentences."""

import tomllib
from itertools import cycle
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from newsweave.nlp import event_kinds
from newsweave.storage.vectors import Encode

FILLINGS = 5
# So many directions, in which a sentence moves when only its names change, are projected out.
NAME_DIRECTIONS = 30


def refit_event_kinds(encode: Encode) -> None:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    fillings = cycle(
        dict(zip(("land", "people", "town", "group"), each, strict=True)) for each in written["peoples"]
    )
    examples = [
        (kind, sentence.format(**next(fillings)))
        for kind, sentences in written["kinds"].items()
        for sentence in sentences
        for _ in range(FILLINGS)
    ]
    vectors = encode([sentence for _, sentence in examples])
    by_sentence = vectors.reshape(-1, FILLINGS, vectors.shape[1])
    moves = (by_sentence - by_sentence.mean(axis=1, keepdims=True)).reshape(vectors.shape)
    names = np.linalg.svd(moves, full_matrices=False).Vh[:NAME_DIRECTIONS]
    model = LogisticRegression(C=10, max_iter=500)
    model.fit(vectors - vectors @ names.T @ names, [kind for kind, _ in examples])
    rows = np.ascontiguousarray(np.c_[model.coef_, model.intercept_], np.float16)
    save_file(dict(zip(model.classes_.tolist(), rows, strict=True)), event_kinds.WEIGHTS)
    event_kinds.probe.cache_clear()
