import pytest

from newsweave.fusion.headlines.choosing import Headliner, by_agreement
from newsweave.fusion.headlines.form import flaw, tidied
from newsweave.fusion.headlines.support import fault_of
from newsweave.models.headlines.proposer import Assignment
from newsweave.nlp.rouge import rouge
from newsweave.nlp.scripts import joined, tokens
from tests.support.checker import checker, credulous

SCHOOLS = "Varnholm council approved 12 new schools on Monday."
STADIUM = "Varnholm United will move to a new football stadium by the harbour."
TEXT = f"{SCHOOLS} {STADIUM}"


class Proposing:
    def __init__(self, lines):
        self.lines = lines

    def propose(self, assignments):
        return [self.lines(each.text) for each in assignments]


def test_the_first_headline_that_is_whole_and_supported_is_served(encoder):
    lines = [
        "Varnholm council approved 21 new schools",
        "Varnholm council approved 12 new schools on",
        "Oslo Council Approved 12 New Schools",
        "Varnholm Council Approved 12 New Schools",
    ]
    for offered, served in (
        (lines, "Varnholm council approved 12 new schools"),
        (lines[:3], None),
        ([], None),
    ):
        headliner = Headliner(Proposing(lambda _, offered=offered: offered), encoder.encode, checker)
        assert headliner.write([Assignment(TEXT)]) == [served]


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("Varnholm police arrest Ed Lund over harbour fire, spokesman says", True),
        ("Spokesman: Varnholm police arrest Ed Lund over harbour fire", True),
        ("Varnholm police arrest Ed Lund over harbour fire", False),
        ("Spokesman: Varnholm police release Ed Lund", False),
        ("Spokesman: Ed Lund arrests Varnholm police over harbour fire", False),
    ],
)
def test_a_headline_may_be_terse_but_must_keep_who_did_and_who_said_what(line, passes):
    source = ["Police in Varnholm have arrested Ed Lund over a fire at the harbour, a spokesman said."]
    assert (not fault_of(line, source, checker)) == passes


def test_a_name_away_from_its_neighbours_fails_however_sure_the_model_is():
    source = ["Ann Berg cooks roast chicken, and shows Ed Lund how."]
    lines = "Ann Berg cooks roast chicken", "Ed Lund cooks roast chicken"
    assert [not fault_of(each, source, credulous) for each in lines] == [True, False]


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("Ann Berg to start ahead of Ed Lund in Skarvik", True),
        ("Ed Lund to start ahead of Ann Berg in Skarvik", False),
        ("Ann Berg to start ahead of Skarvik in Ed Lund", False),
        ("In Skarvik, Ann Berg to start ahead of Ed Lund", True),
    ],
)
def test_two_names_may_not_change_places_however_sure_the_model_is(line, passes):
    source = ["Ed Lund is back, but Ann Berg is to start ahead of Ed Lund in Skarvik, and Ed Lund knows it."]
    assert (not fault_of(line, source, credulous)) == passes


def test_a_cause_must_be_told_and_not_inferred():
    line = "Match postponed due to floods"
    texts = "The match was postponed as floods rose.", "Floods caused the match to be postponed."
    assert [not fault_of(line, [each], credulous) for each in texts] == [False, True]


def test_the_line_that_the_others_agree_with_goes_first():
    lines = ["Mayor opens secret bridge", "Mayor opens new bridge", "Mayor opens new bridge today"]
    assert by_agreement(lines)[0] == "Mayor opens new bridge"


def test_an_interest_chooses_the_subject_and_an_unrelated_one_changes_nothing(encoder):
    headliner = Headliner(Proposing(lambda text: [text.split(". ")[0]]), encoder.encode, checker)
    lines = headliner.write(
        [Assignment(TEXT, each) for each in [("soccer",), ("education",), ("opera",), ()]]
    )
    assert [f"{line}." for line in lines] == [STADIUM, SCHOOLS, SCHOOLS, SCHOOLS]


@pytest.mark.parametrize(
    "line",
    [
        "Council votes",
        "Council votes to close the",
        "Council votes to close the mayor's",
        "Council votes to close bridge...",
        "Council votes to close to close bridge",
        "Mayor calls the vote 'a disgrace",
        "Council closes our old bridge",
        "Bridge named after mayor named",
        "He votes to close the bridge",
        "Will the council close the bridge?",
        "市议会投票关闭《老桥",
    ],
)
def test_a_broken_line_is_no_headline(line):
    assert flaw(line)


@pytest.mark.parametrize(
    "line",
    [
        "Bridge talks break down",
        "Here's how to cross the river",
        "Mayor on the vote: 'I regret it'",
        "Ed Lund Jr.'s bridge closes I-95",
        "Players' union calls vote 'a disgrace'",
        "市议会投票关闭老桥",
    ],
)
def test_a_whole_line_is_one(line):
    assert flaw(line) is None


def test_title_case_gives_way_to_the_sources_own_capitals():
    assert tidied("Police Close Old Mill Bridge In Oslo.", "Now police closed Old Mill Bridge.") == (
        "Police close Old Mill Bridge in Oslo"
    )


@pytest.mark.parametrize(
    "text", ["U.S. pays $1,200, says O'Neil (again)", "苹果发布iPhone6，售价5288元", "दिल्ली में बारिश"]
)
def test_tokens_join_to_their_text(text):
    assert joined(tokens(text)) == text


def test_rouge_counts_stems_in_english_and_characters_in_chinese():
    assert rouge("Storms close ports", "storm closes northern ports") == pytest.approx([600 / 7, 40, 600 / 7])
    assert rouge("北京大雨", "北京下雨") == pytest.approx([75, 100 / 3, 75])


def test_a_broad_interest_reaches_a_sentence_that_follows_on_from_another(encoder):
    clinics = "The council also announced free flu vaccines at city clinics."
    headliner = Headliner(
        Proposing(lambda text: [text.split(". ")[0].replace(" also", "")]), encoder.encode, checker
    )
    [line] = headliner.write([Assignment(f"{SCHOOLS} {clinics}", ("public health",))])
    assert line == "The council announced free flu vaccines at city clinics"
