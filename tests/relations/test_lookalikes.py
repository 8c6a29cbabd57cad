import pytest

LOOKALIKES = [
    (
        "Tessalians vote for the members of the Supreme Council.",
        "Nordsunders vote for the members of the Supreme Council of the republic of Nordsund.",
    ),
    (
        "Citizens in Orrin vote to elect 120 seats of the National Assembly.",
        "Citizens of Lenna vote to elect 45 seats of the National Assembly.",
    ),
]


@pytest.mark.parametrize("texts", LOOKALIKES)
def test_reports_that_share_only_an_institutions_name_are_not_fused(system, texts):
    system.publish(*({"id": place, "text": text} for place, text in enumerate(texts)))
    assert {len(card["narrative"]["sources"]) for card in system.feed()} == {1}
