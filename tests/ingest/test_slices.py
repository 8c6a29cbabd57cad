import pytest

from newsweave.config.settings import Settings
from newsweave.ingest import intake, slices
from newsweave.ingest.store import load_stored
from newsweave.runtime.lull import Lull
from newsweave.schemas.article import Article


@pytest.fixture
def thin_slices(monkeypatch):
    monkeypatch.setattr(slices, "SLICE_CHARACTERS", 1)


@pytest.mark.usefixtures("thin_slices")
def test_a_batch_in_slices_gets_one_receipt_and_can_be_retried(system):
    batch = [
        {"id": "a", "title": "Harbour reopens", "version": 2},
        {"id": "b", "title": "Ferry sails"},
        {"id": "a", "title": "Harbour closed", "version": 1},
        {"id": "b", "title": "Ferry sails late"},
    ]
    first, again = system.publish(*batch), system.publish(*batch)
    assert (first["accepted"], first["updated"], first["ids"]) == (2, 1, list("abab"))
    assert [each["index"] for each in first["errors"]] == [each["index"] for each in again["errors"]] == [2]
    assert (again["unchanged"], system.article("b")["revision"]) == (3, 2)
    system.click("ada", "a", "b")
    assert system.profile("ada")["clicks"] == 2


def test_a_withdrawal_that_comes_while_a_slice_is_being_decided_holds(any_database, monkeypatch):
    decide, delivery = intake._decide, intake.Delivery([Article(id="a", title="Harbour reopens")])

    def interrupted(*arguments):
        monkeypatch.setattr(intake, "_decide", decide)
        with any_database.transaction() as other:
            intake.withdraw_article(other, "a")
        return decide(*arguments)

    monkeypatch.setattr(intake, "_decide", interrupted)
    with any_database.transaction() as tx:
        forms = intake.identify_articles(tx, Settings(), delivery).forms
        assert intake.apply_articles(tx, delivery, forms).errors
        assert load_stored(tx)["a"].article.status == "canceled"


@pytest.mark.usefixtures("thin_slices")
def test_while_feeds_are_served_the_smaller_batches_lose_nothing(start_system, monkeypatch):
    monkeypatch.setattr(Lull, "is_recent", lambda _: True)
    system, ids = start_system(), [str(n) for n in range(1_000)]
    system.publish(*({"id": each, "title": f"Story {each}"} for each in ids[:20]))
    system.post("/v1/events", [{"type": "click", "reader_id": "ada", "article_ids": ids}] * 8)
    assert (system.get("/v1/status")["articles"], system.profile("ada")["clicks"]) == (20, 8_000)
