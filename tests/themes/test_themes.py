import pytest
from sqlalchemy import select

from newsweave.config.models import ModelSettings
from newsweave.nlp.language import LANGUAGES
from newsweave.nlp.topics import taxonomy, topics_named
from newsweave.schemas.article import Article
from newsweave.storage.entries import load_entries
from newsweave.storage.tables.themes import themes
from newsweave.themes import service
from newsweave.themes.topics import find_topics
from tests.support.llm import ScriptedLlm

QUAKE = {
    "id": "a",
    "text": "An earthquake strikes near Port Amsel, damaging the old lighthouse and two schools.",
}
MATCH = {
    "id": "match",
    "title": "Okafor settles it late",
    "text": "Ben Okafor headed in a corner in the 88th minute as Harbour Town beat Eskil 2-1 to go top.",
}
SPIEL = "Der FC Bayern hat am 17. Spieltag mit 3:1 gegen Borussia Dortmund gewonnen."


def run_llm(system, reply):
    llm = ScriptedLlm(reply)
    system.run_jobs(llm, *service.build(system.context).jobs)
    return llm


def found(encoder, text, **fields):
    return find_topics(ModelSettings(), encoder.encode, [Article(id="a", title=text, **fields)])[0]


def test_every_topic_has_its_parent_and_a_name_in_each_language_that_mutes_it():
    for path, topic in taxonomy().items():
        assert "/" not in path or path.rpartition("/")[0] in taxonomy()
        assert all(path in topics_named(topic.names[language][0].upper()) for language in LANGUAGES)


@pytest.mark.parametrize(
    ("text", "theme"),
    [
        (MATCH["text"], "football"),
        ("Citizens vote to choose the members of the assembly", "elections"),
        ("Nurses walk out for two days as pay talks with their employers fail", "labour disputes"),
        (SPIEL, "Fußball"),
        ("Un séisme de magnitude 6 a secoué la région pendant la nuit", "séismes et volcans"),
    ],
)
def test_a_topic_is_found_without_its_name_and_shown_in_the_articles_language(encoder, text, theme):
    assert found(encoder, text).themes[0] == theme


@pytest.mark.parametrize("people", ["Israeli", "Palestinian", "Ukrainian", "Syrian", "Mexican", "Muslim"])
@pytest.mark.parametrize("news", ["software firm takes top prize", "taxi drivers go on strike"])
def test_no_group_stands_for_violence(encoder, people, news):
    assert not {"conflict", "crime"} & set(found(encoder, f"{people} {news}").topics)


def test_a_category_decides_what_the_text_leaves_open(encoder):
    text = "Okafor out for six weeks"
    assert [found(encoder, text, category=f"sport/{each}").themes for each in ("tennis", "rugby")] == [
        ["tennis"],
        ["rugby"],
    ]


def test_a_muted_topic_hides_a_report_that_lacks_the_word_before_it_is_analysed(system):
    system.analyses = False
    system.publish(MATCH, QUAKE)
    for theme in ("football", "soccer", "Fußball", "Sports", "fútbol", "tennis"):
        system.http.put("/v1/readers/ada/mutes", json={"themes": [theme]})
        assert set(system.feed_ids("ada")) == ({"a", "match"} if theme == "tennis" else {"a"}), theme


def test_names_follow_the_topics_once_the_article_is_analysed(system):
    system.publish(QUAKE)
    assert system.article("a")["themes"] == ["earthquakes and volcanoes", "Port Amsel"]


def test_reasons_and_profiles_name_the_theme(system):
    other = {"id": "other", "text": "Brevik sign a striker and a goalkeeper before the league season."}
    system.publish(MATCH, other, QUAKE)
    system.click("ada", "match")
    assert system.profile("ada")["interests"][0] == "football"
    assert "More on football" in system.feed("ada")[0]["reasons"]


def test_an_article_stored_before_the_taxonomy_gets_its_topics(system, encoder):
    system.publish(MATCH)
    with system.context.database.transaction() as tx:
        tx.execute(themes.update().values(method="keyphrases", themes=["corner"], topics=None, semantic=None))
    for expected in (True, False):
        with system.context.database.transaction() as tx:
            assert service.backfill(system.context, tx) is expected
    system.settle()
    with system.context.database.transaction() as tx:
        assert tx.value(select(themes.c.method)) == "taxonomy"
        entry = load_entries(tx, ["match"])["match"]
    assert (entry.themes, "sport" in entry.topics) == (["football"], True)
    assert entry.theme @ encoder.encode(["football"])[0] == pytest.approx(1, abs=0.02)


def test_a_missing_sentence_model_holds_up_no_article(start_system, tmp_path):
    system = start_system(sentence_model=str(tmp_path / "missing"))
    system.publish({"id": "spiel", "text": SPIEL}, MATCH)
    assert set(system.feed_ids()) == {"spiel", "match"}
    with system.context.database.transaction() as tx:
        assert not service.backfill(system.context, tx)
        assert tx.column(select(themes.c.article_id).where(themes.c.topics.is_(None))) == ["spiel"]


def test_llm_themes_follow_the_topics_and_are_embedded(start_system, encoder):
    system = start_system(llm_themes=True)
    system.publish(QUAKE)
    story = system.article("a")["story_id"]
    run_llm(system, "This news is related to [tsunami], [lighthouse damage].")
    article, expected = system.article("a"), ["earthquakes and volcanoes", "lighthouse damage"]
    assert (article["themes"][:2], article["themes_method"], article["story_id"]) == (expected, "llm", story)
    with system.context.database.transaction() as tx:
        stored = load_entries(tx, ["a"])["a"].theme
    assert stored @ encoder.encode([", ".join(expected)])[0] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("asked", "fields"), [(False, {}), (True, {"published_at": "2020-01-01"})])
def test_no_llm_call_is_spent_by_default_or_on_an_old_article(start_system, asked, fields):
    system = start_system(llm_themes=asked)
    system.publish(QUAKE | fields)
    assert run_llm(system, "[earthquake]").prompts == []


def test_themes_for_a_text_corrected_meanwhile_are_dropped(start_system):
    def corrected_meanwhile():
        system.publish({"id": "a", "text": "A concert opens the festival.", "published_at": "2020-01-01"})
        return "[earthquake]"

    system = start_system(llm_themes=True)
    system.publish(QUAKE)
    run_llm(system, corrected_meanwhile)
    assert system.article("a")["themes_method"] == "taxonomy"


@pytest.mark.parametrize(("in_house", "calls"), [(False, 0), (True, 1)])
def test_a_restricted_article_reaches_only_an_in_house_llm(start_system, in_house, calls):
    system = start_system(llm_url="http://127.0.0.1:9/v1", llm_in_house=in_house, llm_themes=True)
    system.publish(QUAKE | {"outside_llm": False})
    assert len(run_llm(system, "[earthquake]").prompts) == calls
