import numpy as np

from newsweave.fusion.relation_model import RelationModel
from newsweave.schemas.article import Article
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import unit
from newsweave.trainer import triplets
from newsweave.trainer.recipes.relations import RECIPE
from tests.support.ferry import ARREST, FIRE, RESCUE


def linked_pairs(count):
    """Half of each vector tells the story, and half is a house style that misleads."""
    rng = np.random.default_rng(0)
    stories = np.repeat(rng.normal(size=(count, 16)), 2, axis=0)
    vectors = unit(np.c_[stories, 1.5 * rng.normal(size=(2 * count, 16))])
    entries = [
        Entry(Article(id=f"{n:04}", title="News"), 1, [], each, each) for n, each in enumerate(vectors)
    ]
    return triplets.Labels(entries, [(a.id, b.id) for a, b in zip(entries[::2], entries[1::2], strict=True)])


def test_links_teach_a_space_that_must_beat_the_live_one_on_later_articles():
    labels = linked_pairs(300)
    first = triplets.candidate(labels, RelationModel())
    assert first.passed
    assert first.scores["triplet_accuracy"] > first.scores["live_triplet_accuracy"] + 0.1
    assert not triplets.candidate(labels, RelationModel.of(first.tensors)).passed


def test_only_links_and_editors_count_as_labels(system, monkeypatch):
    system.publish(FIRE, RESCUE | {"related_ids": ["fire"]}, ARREST)
    system.http.post(
        f"/v1/stories/{system.article('fire')['story_id']}/split", json={"article_ids": ["arrest"]}
    )
    settings, database = system.context.settings, system.context.database
    with database.transaction() as tx:
        assert RECIPE.new_examples(tx, 0) == 3
    assert RECIPE.train(settings, database, None) is None
    monkeypatch.setattr(triplets, "candidate", lambda labels, live: labels)
    labels = RECIPE.train(settings, database, None)
    assert labels.related == [("rescue", "fire")]
    assert sorted(labels.apart) == [("fire", "arrest"), ("rescue", "arrest")]
