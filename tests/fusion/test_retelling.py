import pytest

from newsweave.fusion.mending import mended
from newsweave.fusion.novelty import Facts, facts_of
from newsweave.fusion.retelling import is_copy, shortfall, tells_all
from tests.support.checker import entailment

EXTRACT = "The mayor on Friday lashed out at the Harbour Safety Board, which oversees the well-known port."


@pytest.mark.parametrize(
    ("text", "copied"),
    [
        ("The mayor lashed out at the Harbour Safety Board, which oversees a well known port.", True),
        ("The mayor lashes out at the Harbour Safety Board which oversees the well-known port Friday.", True),
        ("The mayor on Friday lashed out at the Harbour Safety Board.", True),
        ("The mayor on Friday lashed out at the Harbour Safety Board, which oversees the known port.", True),
        ("The mayor on Friday attacked the Harbour Safety Board, which oversees the well-known port.", False),
    ],
)
def test_a_cut_or_a_trifling_change_is_a_copy(text, copied):
    assert is_copy(text, EXTRACT) == copied


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("The mayor attacked the Harbour Safety Board, overseer of the famous port.", None),
        ("The mayor lashed out at the HSB, which oversees the well-known port.", None),
        ("The mayor lashed out at the agency, which oversees the well-known port.", "name"),
        ("The mayor attacked the Harbour Safety Board.", "too much"),
        ("Mayor attacked the Harbour Safety Board, which oversees the well-known port.", "article"),
    ],
)
def test_a_word_may_be_replaced_but_not_lost(text, fault):
    found = shortfall(text, EXTRACT, Facts())
    assert fault in found if fault else found is None


@pytest.mark.parametrize(("verb", "tells"), [("doubled", True), ("changed", False)])
def test_a_vaguer_word_does_not_tell_all(verb, tells):
    extract = "Nordline on Friday made its fares twice as high."
    assert tells_all(f"Nordline {verb} its fares.", extract, [], entailment) == tells


def test_a_mend_never_leaves_a_quotation_open():
    line, extract = "Lorne said the old port is safe now.", 'Lorne stated "that the old port is safe today."'
    assert mended(line, extract) == []
    assert mended(line, extract.replace('"', "")) == [
        "Lorne stated that the old port is safe now.",
        "Lorne said the old port is safe today.",
    ]


@pytest.mark.parametrize(
    ("text", "earlier", "fault"),
    [
        ('Hedda Lorne called the ruling "a farce".', "", None),
        ("Hedda Lorne called the ruling a farce.", "", "It turns someone's words into its own."),
        ("Lorne called the ruling “a farce”.", "", "It loses the name Hedda Lorne."),
        ("Lorne called the ruling “a farce”.", "Hedda Lorne lost.", None),
    ],
)
def test_a_quotation_stays_one_and_a_name_is_given_whole_once(text, earlier, fault):
    assert shortfall(text, "Hedda Lorne described the ruling as “a farce”.", facts_of(earlier)) == fault


def test_a_line_with_another_subject_does_not_get_the_extracts_verb():
    extract = "The death toll from the fire on a ferry off the coast of Skarvik rises to 20."
    assert not any(
        "burned" in each for each in mended("A ferry burned off the coast of Skarvik, killing 20.", extract)
    )


def test_a_day_stays_with_its_event():
    extract = "Lorne says that rebels carried out Tuesday's attack."
    assert "day" in shortfall("Lorne said Tuesday rebels carried out an attack.", extract, Facts())
    assert shortfall("Lorne says rebels carried out Tuesday's attack.", extract, Facts()) is None
