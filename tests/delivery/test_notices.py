from newsweave.delivery.notices import latest_position, notices_after


def test_a_reader_hears_of_their_own_narratives_and_never_of_withdrawn_text(system):
    system.publish({"id": "a", "title": "Harbour reopens"})
    system.feed("ada")
    system.publish({"id": "a", "title": "Harbour reopens in part"})
    notices, position = notices_after(system.context, "ada", 0)
    assert [each.type for each in notices] == ["newsweave.narrative.created", "newsweave.narrative.updated"]
    assert notices[1].data.narrative.headline == "Harbour reopens in part"
    assert notices_after(system.context, "bo", 0) == ([], latest_position(system.context))

    system.http.delete("/v1/articles/a")
    system.settle()
    [retraction], _ = notices_after(system.context, "ada", position)
    assert (retraction.type, retraction.data.revision) == ("newsweave.narrative.retracted", 3)
    assert "Harbour" not in str(notices_after(system.context, "ada", 0))
