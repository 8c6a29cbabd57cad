import pytest

from newsweave.profiles import service as profiles
from newsweave.schemas.fields import instant
from tests.support.llm import ScriptedLlm

READ = [
    {"id": "bribe", "title": "Mayor Quillfeather took bribes", "source": "Gault Post"},
    {"id": "olives", "title": "Olive harvest reaches 100 tonnes"},
    {"id": "chess", "title": "Schoolgirl wins the chess open"},
]


@pytest.mark.parametrize("how", ["withdrawn", "embargoed", "blocked", "muted"])
def test_the_llms_topics_keep_no_words_of_a_hidden_article(system, how):
    system.publish(*READ)
    system.click("ada", *(each["id"] for each in READ))
    system.clock.now += 60
    system.run_jobs(ScriptedLlm("[Quillfeather bribes], [chess]"), *profiles.build(system.context).jobs)
    assert system.profile("ada")["llm_topics"] == ["Quillfeather bribes", "chess"]
    if how == "withdrawn":
        system.http.delete("/v1/articles/bribe")
    elif how == "embargoed":
        system.publish(READ[0] | {"embargo_until": instant(system.clock.now + 600).isoformat()})
    elif how == "blocked":
        system.http.put("/v1/editorial/blocks/article/bribe")
    else:
        system.http.put("/v1/readers/ada/mutes", json={"sources": ["Gault Post"]})
    system.settle()
    assert system.profile("ada")["llm_topics"] == ["chess"]
    assert "Quillfeather" not in str([system.profile("ada"), system.feed("ada")])
    assert ("Quillfeather" in str(system.get("/v1/readers/ada/export"))) == (how in ("blocked", "muted"))
