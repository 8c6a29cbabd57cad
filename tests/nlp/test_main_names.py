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
