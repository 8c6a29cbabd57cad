import pytest

from newsweave.config.ingest import SourceRights
from newsweave.ingest.upkeep import apply_rights
from newsweave.themes import service as themes
from tests.support.audience import all_told, heard, paths_of, send, with_keys
from tests.support.llm import ScriptedLlm

PAID = {
    "id": "paid",
    "title": "Inside the Nordbau ledger",
    "abstract": "The builder Nordbau kept a secret ledger of payments.",
    "body": "The Nordbau ledger lists nine payments to Mayor Quillfeather. Quillfeather took the money.",
    "source": "Varnholm Courier",
    "isAccessibleForFree": False,
}
FREE = {
    "id": "free",
    "title": "Police seize the Nordbau ledger",
    "body": "Police have seized a ledger from the builder Nordbau.",
}


def told(system):
    system.feed("ada")
    system.click("bo", "wire:paid")
    paths = paths_of(system, "wire:paid")
    return (all_told(system, "ada", paths) + all_told(system, "bo", paths) + str(heard(system))).lower()


@pytest.mark.parametrize("lacking", [(), ("abstract",), ("title",), ("title", "abstract")])
@pytest.mark.parametrize("use", ["rewrite", "link"])
def test_no_route_or_event_tells_a_word_of_the_paid_text(start_system, lacking, use):
    system = with_keys(start_system)
    send(system, "paper", FREE)
    send(system, "wire", {name: value for name, value in PAID.items() if name not in lacking} | {"use": use})
    everything = told(system)
    assert "quillfeather" not in everything and "nine payments" not in everything
    assert ("secret ledger" in everything) == (
        "abstract" not in lacking and (use != "link" or "title" in lacking)
    )


def test_paid_text_informs_ranking_but_neither_an_llm_nor_a_mute(start_system):
    system = start_system(llm_themes=True)
    # A title that gives nothing away would otherwise be taken for no news.
    teaser = PAID | {"abstract": "", "genre": "report"}
    system.publish(teaser | {"title": "What we found", "body": "Astronomers have found a comet."})
    system.publish(teaser | {"id": "other", "title": "What we saw"})
    system.http.put("/v1/readers/ada/interests", json={"interests": ["comets"]})
    system.http.put("/v1/readers/ada/mutes", json={"themes": ["astronomers", "space"]})
    system.run_jobs(llm := ScriptedLlm("Findings"), *themes.build(system.context).jobs)
    assert system.feed_ids("ada")[0] == "paid"
    assert "What we found" in str(llm.prompts) and "comet" not in str(llm.prompts)


@pytest.mark.parametrize(
    ("paid_text", "expected"),
    [("title", [False, False]), ("abstract", [True, False]), ("body", [True, True])],
)
def test_a_source_says_how_far_readers_get_until_the_setting_is_removed(start_system, paid_text, expected):
    system = with_keys(start_system)
    send(system, "wire", PAID)
    for sources, shown in (({"wire": SourceRights(paid_text=paid_text)}, expected), ({}, [True, False])):
        with system.context.database.transaction() as tx:
            apply_rights(system.context.settings.model_copy(update={"sources": sources}), tx)
        system.settle()
        everything = told(system)
        assert ["secret ledger" in everything, "quillfeather" in everything] == shown
