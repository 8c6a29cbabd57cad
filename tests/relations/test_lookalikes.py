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


def test_coverage_from_long_ago_is_related_though_not_of_the_same_story(system):
    system.publish(
        {"id": "old", "text": "Storm Ondine floods the port of Skarvik.", "published_at": "2020-01-01"},
        {"id": "other", "text": "A young violinist wins a music prize."},
        {"id": "new", "text": "Skarvik finishes a sea wall against floods like Storm Ondine's."},
    )
    assert (system.related("new"), system.related("old")) == (["old"], ["new"])
    assert system.article("new")["story_id"] != system.article("old")["story_id"]
