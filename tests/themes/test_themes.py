import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsweave.schemas.article import Article
from newsweave.storage.entries import load_entries
from newsweave.themes import service
from newsweave.themes.keyphrases import keyphrase_themes
from tests.support.llm import ScriptedLlm

QUAKE = {
    "id": "a",
    "text": "An earthquake strikes near Port Amsel, damaging the old lighthouse and two schools.",
}


def run_llm(system, reply):
    llm = ScriptedLlm(reply)
    system.run_jobs(llm, *service.build(system.context).jobs)
    return llm


def test_quick_themes_name_the_place_and_the_subject():
    assert {"Port Amsel", "earthquake"} <= set(keyphrase_themes(Article(id="a", body=QUAKE["text"])))


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_gets_one_to_three_short_themes(text):
    themes = keyphrase_themes(Article(id="a", body=text))
    assert 1 <= len(themes) <= 3
    assert all(1 <= len(theme.split()) <= 5 for theme in themes)


def test_llm_themes_replace_the_quick_ones_and_are_embedded(system, encoder):
    system.publish(QUAKE)
    story = system.article("a")["story_id"]
    run_llm(system, "This news is related to [Port Amsel earthquake], [tsunami], [lighthouse damage].")
    article = system.article("a")
    assert (article["themes"], article["themes_method"]) == (
        ["Port Amsel earthquake", "lighthouse damage"],
        "llm",
    )
    assert article["story_id"] == story
    with system.context.database.transaction() as tx:
        stored = load_entries(tx, ["a"])["a"].theme
    assert stored @ encoder.encode([", ".join(article["themes"])])[0] == pytest.approx(1, abs=0.02)


def test_an_old_article_costs_no_llm_call(system):
    system.publish(QUAKE | {"published_at": "2020-01-01"})
    assert run_llm(system, "[earthquake]").prompts == []


def test_themes_for_a_text_corrected_meanwhile_are_dropped(system):
    def corrected_meanwhile():
        system.publish({"id": "a", "text": "A concert opens the festival.", "published_at": "2020-01-01"})
        return "[earthquake]"

    system.publish(QUAKE)
    run_llm(system, corrected_meanwhile)
    assert system.article("a")["themes_method"] == "keyphrases"


@pytest.mark.parametrize(("in_house", "calls"), [(False, 0), (True, 1)])
def test_a_restricted_article_reaches_only_an_in_house_llm(start_system, in_house, calls):
    system = start_system(llm_url="http://127.0.0.1:9/v1", llm_in_house=in_house)
    system.publish(QUAKE | {"outside_llm": False})
    assert len(run_llm(system, "[earthquake]").prompts) == calls
