from tests.support.system import SAMPLE_ARTICLES


def subject(article_id):
    return article_id.split("-")[1]


def test_the_sample_falls_into_its_stories(sample):
    pairs = {(subject(each["id"]), sample.article(each["id"])["story_id"]) for each in SAMPLE_ARTICLES}
    assert len(pairs) == len({story for _, story in pairs}), "a story mixes two subjects"
    assert len(pairs) <= len({name for name, _ in pairs}) + 2


def test_related_coverage_runs_both_ways_and_starts_with_the_publishers_links(sample):
    sample.publish(
        {
            "id": "new",
            "title": "Storm Ondine flood damage in Skarvik is counted",
            "related_ids": ["sample-bank-1"],
        }
    )
    first, *rest = sample.related("new")
    assert first == "sample-bank-1"
    assert {subject(each) for each in rest[:4]} == {"storm"}
    assert "new" in sample.related("sample-storm-1")


def test_like_events_in_different_places_are_different_stories(system):
    crash = "At least {} people are killed when a bus falls into a ravine in {}."
    system.publish(
        {"id": "a", "text": crash.format(12, "Cusco, Peru")},
        {"id": "b", "text": crash.format(9, "Pokhara, Nepal")},
    )
    assert system.article("a")["story_id"] != system.article("b")["story_id"]


def test_an_article_rewritten_to_another_subject_changes_story(sample):
    sample.publish(
        next(each for each in SAMPLE_ARTICLES if each["id"] == "sample-bank-2") | {"id": "sample-storm-1"}
    )
    assert sample.article("sample-storm-1")["story_id"] == sample.article("sample-bank-2")["story_id"]
