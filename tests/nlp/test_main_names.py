import pytest

from newsweave.nlp.analysis import Analysis, Name, Passage
from newsweave.nlp.main_names import main_names


@pytest.mark.parametrize(
    ("title", "tagged", "expected"),
    [
        ("Anna Voss visits Hamburg and Kiel", ["Anna", "Voss", "Hamburg", "Kiel"], ["Anna Voss", "Hamburg"]),
        ("Israeli firm opens in Ukraine", ["Israeli", "Ukraine"], ["Ukraine"]),
        ("A bridge opens", ["Reuters"], []),
    ],
)
def test_main_names_are_whole_lead_the_article_and_are_no_nationalities(title, tagged, expected):
    names = [Name(text=each, kind="place") for each in tagged]
    passage = Passage(text=title, language="en", names=[each for each in names if each.text in title])
    assert main_names(Analysis(language="en", genre="report", title=passage, names=names)) == expected


def test_a_fragment_and_a_name_that_the_title_lacks_are_no_themes():
    names = [Name(text=each, kind="organisation") for each in ("Service", "Kestrel Post", "Nordbau")]
    title = Passage(text="Secret Service questions Nordbau", language="en", names=names[::2])
    text = "The Secret Service has questioned Nordbau, the Kestrel Post reports."
    lead = Passage(text=text, language="en", names=names)
    analysis = Analysis(language="en", genre="report", title=title, passages=[lead], names=names)
    assert main_names(analysis) == ["Nordbau"]
