import jsonschema

from newsweave.config.settings import Settings
from newsweave.delivery import notices
from newsweave.delivery.notices import page_after

HARBOUR = {
    "id": "a",
    "title": "Skarvik harbour reopens",
    "body": "The harbour of Skarvik has reopened after Storm Ondine.",
}
SEQUEL = {
    "id": "b",
    "title": "Skarvik harbour reopens to ferries",
    "body": "Three ferries used the harbour of Skarvik as it reopened after Storm Ondine.",
}


def heard(system, reader, position=0):
    system.settle()
    return [event for _, event in page_after(system.context, position, reader).events]


def kinds(events):
    return [event.type.rpartition(".")[2] for event in events]


def test_a_reader_hears_of_their_own_narratives_and_never_of_withdrawn_text(system):
    system.publish(HARBOUR)
    system.feed("ada")
    system.settle()
    system.publish(HARBOUR | {"title": "Skarvik harbour reopens in part"})
    created, updated, analysed = heard(system, "ada")
    assert (analysed.data.revision, analysed.data.corrected, analysed.data.materially_new) == (
        3,
        False,
        False,
    )
    assert (created.subject, created.data.materially_new) == (updated.subject, True)
    assert (updated.data.revision, updated.data.corrected) == (2, True)
    assert "Skarvik" in updated.data.short_text
    assert (updated.data.short_text, updated.data.narrative) == (analysed.data.narrative.short_text, None)
    assert created.data.short_text is None
    assert heard(system, "bo") == []
    jsonschema.validate(
        updated.model_dump(mode="json"),
        system.get("/asyncapi.json") | {"$ref": "#/components/schemas/NarrativeEvent"},
    )

    system.http.delete("/v1/articles/a")
    events = heard(system, "ada")
    assert kinds(events) == ["created", "updated", "updated", "retracted"]
    assert "Skarvik" not in str(events)


def test_a_follower_hears_of_a_story_that_nobody_was_shown(system):
    system.publish(HARBOUR)
    path = f"/v1/readers/ada/follows/{system.article('a')['story_id']}"
    assert system.http.put(path).status_code == 204
    system.publish(SEQUEL)
    event = heard(system, "ada")[-1]
    assert (event.data.narrative.sources[0], event.data.materially_new) == ("b", True)
    system.http.delete(path)
    assert heard(system, "ada") == []


def test_a_bulk_import_notifies_nobody(system):
    system.publish(HARBOUR)
    system.http.put(f"/v1/readers/ada/follows/{system.article('a')['story_id']}")
    system.feed("ada")
    before = len(heard(system, "ada"))
    system.post("/v1/articles?bulk=true", [SEQUEL])
    assert system.article("b")["story_id"] == system.article("a")["story_id"]
    assert len(heard(system, "ada")) == before


def test_a_client_too_far_behind_is_told_to_resync(system):
    system.publish(HARBOUR)
    system.feed("ada")
    assert kinds(heard(system, "ada")) == ["created"]
    system.clock.now += notices.KEPT_SECONDS + 1
    with system.context.database.transaction() as tx:
        notices.expire(Settings(), tx)
    assert [kinds(heard(system, "ada", position)) for position in (0, 1, 99)] == [["resync"], [], ["resync"]]


def test_the_input_topics_schema_describes_what_ingest_takes(system):
    validator = jsonschema.Draft202012Validator(system.get("/schemas/article.json"))
    assert validator.is_valid(HARBOUR | {"url": "https://news.example/a"})
    assert not validator.is_valid(HARBOUR | {"status": "maybe"})
