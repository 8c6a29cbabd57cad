from sqlalchemy import select

from newsweave.cli.lines import article_from
from newsweave.ingest.intake import accept_articles
from newsweave.relations import offline
from newsweave.storage.entries import load_entries
from newsweave.storage.tables.relations import placements
from tests.support.ferry import ARREST, FIRE, RESCUE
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


def test_stored_terms_serve_only_their_own_revision_and_go_with_the_article(system):
    system.publish(FIRE)
    database = system.context.database
    corrected = article_from(FIRE | {"title": "El incendio del ferry Aurora", "language": "es"})
    with database.transaction() as tx:
        first = load_entries(tx, ["fire"])["fire"]
        accept_articles(tx, system.context.settings, [corrected])
        unplaced = load_entries(tx, ["fire"])["fire"]
    assert (first.is_foreign, unplaced.is_foreign) == (False, True)
    assert first.packed_terms == first.terms.packed() != unplaced.terms.packed()
    system.settle()
    assert system.context.catalog.entries(["fire"])["fire"].packed_terms == unplaced.terms.packed()
    system.http.delete("/v1/articles/fire")
    system.settle()
    with database.transaction() as tx:
        assert tx.column(select(placements.c.terms)) == [None]


def story_ids(system, *article_ids):
    return [system.article(each)["story_id"] for each in article_ids]


def test_stories_merge_when_an_article_links_them_and_old_ids_resolve(system):
    system.publish(
        {"id": "a", "title": "Nordline agrees to buy Kestrel Air"},
        {"id": "b", "title": "Shareholders back $2 billion airline takeover"},
    )
    before = story_ids(system, "a", "b")
    shown = [card["narrative"]["id"] for card in system.feed()]
    assert len(set(before)) == 2
    system.publish({"id": "c", "title": "Nordline to buy Kestrel Air in $2 billion airline takeover"})
    [merged] = set(story_ids(system, "a", "b", "c"))
    assert {system.get(f"/v1/stories/{each}")["id"] for each in before} == {merged}
    assert {system.get(f"/v1/narratives/{each}")["story_id"] for each in shown} == {merged}


def test_what_an_editor_splits_stays_apart_until_an_editor_merges_it(system):
    system.publish(FIRE, RESCUE)
    [story] = set(story_ids(system, "fire", "rescue"))
    system.feed()
    split = f"/v1/stories/{story}/split"
    assert system.http.post(split, json={"article_ids": ["fire", "rescue"]}).status_code == 409
    other = system.http.post(split, json={"article_ids": ["rescue"]}).json()["story_id"]
    assert [len(card["narrative"]["sources"]) for card in system.feed()] == [1, 1]
    system.publish(ARREST, RESCUE | {"title": "Ferry Aurora fire: passengers rescued off Skarvik"})
    assert story_ids(system, "fire", "rescue") == [story, other]
    system.http.post(f"/v1/stories/{story}/merge", json={"story_id": other})
    assert story_ids(system, "fire", "rescue") == [story, story]
    assert system.get(f"/v1/stories/{other}")["id"] == story


def test_the_service_and_the_command_form_the_same_stories(sample, encoder):
    entries = offline.embed([article_from(each) for each in SAMPLE_ARTICLES], encoder.encode)
    story_of = offline.cluster(entries, offline.built_in_likeness(multilingual=False)).story_of
    assert story_ids(sample, *story_of) == list(story_of.values())


def test_a_language_that_the_encoder_does_not_know_is_grouped_by_its_words(system):
    system.publish(
        {"id": "quake", "title": "四川泸定发生6.8级地震，多处房屋倒塌"},
        {"id": "bank", "title": "央行宣布下调存款准备金率，释放长期资金"},
        {"id": "match", "title": "国足主场不敌日本队，无缘世界杯决赛圈"},
        {"id": "again", "title": "四川泸定6.8级地震造成房屋倒塌"},
    )
    quake, bank, match, again = story_ids(system, "quake", "bank", "match", "again")
    assert len({quake, bank, match}) == 3
    assert again == quake


def test_a_risen_toll_takes_over_the_narrative_that_had_the_old_one(system):
    quake = "An earthquake strikes the town of Brask in Tessaly, killing at least 20 people."
    risen = "The death toll from the earthquake in Brask rises to 95 as Tessaly asks for foreign aid."
    system.publish({"id": "a", "text": quake, "date": "2025-03-03"})
    path = f"/v1/narratives/{system.feed()[0]['narrative']['id']}"
    system.publish({"id": "b", "text": risen, "date": "2025-03-05"})
    assert "95" in system.get(path)["headline"]
    assert "20 people" not in str(system.get(path)["sentences"])
