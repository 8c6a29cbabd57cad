import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsweave.nlp.dates import months, weekdays
from newsweave.nlp.figures import Figure, figures, numbers
from newsweave.nlp.language import LANGUAGES, language_of
from newsweave.nlp.sentences import split_sentences
from newsweave.nlp.words import content_stems

GERMAN = (
    "Bei einem Brand im Hafen sind drei Menschen ums Leben gekommen, wie die Feuerwehr am Morgen mitteilte. "
)


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("Storm Closes Northern Ports", None, "en"),
        (GERMAN, None, "de"),
        (GERMAN * 2, "en-US", "de"),
        ("Benfica 2, Porto 1", "pt_BR", "pt"),
        ("汉堡港仓库火灾造成五人死亡", None, "zh"),
        ("The port is\x85 closed\x00 to all of the ships", None, "en"),
        ("1234", None, "und"),
    ],
)
def test_language(text, declared, language):
    assert language_of(text, declared) == language


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("The toll has risen to two hundred", "en", {200}),
        ("1.2 million of 1,200,000 people", "en", {1_200_000}),
        ("One of twenty-one COVID-19 wards, at 3.125 percent", "en", {21, 3.125}),
        ("Ein Grundstück für 90.000 Euro, zwei Tote und 1,5 Millionen", "de", {90_000, 2, 1_500_000}),
        ("Quatre-vingts pompiers et 1 200 habitants", "fr", {80, 1_200}),
        ("doscientos mil vecinos", "es", {200_000}),
        ("duzentos e dez alunos", "pt", {210}),
    ],
)
def test_numbers(text, language, values):
    assert numbers(text, language) == values


def test_a_figure_has_its_unit():
    assert figures("It cost $3 million, up 4%, for two ferries.") == (
        Figure(3e6, "$"),
        Figure(4, "%"),
        Figure(2, "ferri"),
    )


def test_stems_follow_the_language():
    assert content_stems("the flooded towns") == content_stems("Floods in a town")
    assert content_stems("die Häuser", "de") == content_stems("ein Haus", "de")


def test_calendar_names():
    assert weekdays("Na terça-feira e no sábado", "pt") == {1, 5}
    assert months("It may open in March") == {3}


@given(st.text() | st.text('aA1 .,?"“”\n\r\u2028[]'), st.sampled_from([*LANGUAGES, "zh", "und"]))
def test_any_text_is_read_and_splitting_loses_nothing(text, language):
    language_of(text), figures(text, language), content_stems(text, language)
    assert "".join("".join(split_sentences(text, language)).split()) == "".join(text.split())
