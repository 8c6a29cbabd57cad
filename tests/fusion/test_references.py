# ruff: noqa: E501
import pytest

from tests.support.ferry import FIRE, RESCUE
from tests.support.narratives import on


def test_like_events_in_two_places_are_not_fused(fuse):
    quake = "A Mw {} earthquake strikes {}, damaging many buildings."
    assert fuse(
        on(3, quake.format(6.2, "Istanbul, Turkey")), on(3, quake.format(6.3, "Esmeraldas, Ecuador"))
    ).sources == ["0"]


@pytest.mark.parametrize("kind", [{"opinion": True}, {"use": "link"}])
def test_opinions_and_mere_links_are_not_fused(fuse, kind):
    assert fuse(FIRE, RESCUE).sources == ["fire", "rescue"]
    assert fuse(FIRE, RESCUE | kind).sources == ["fire"]


def test_other_languages_are_fused_only_where_their_words_agree(fuse):
    fire = {"body": "Die Fähre Aurora ist vor Skarvik in Brand geraten, teilte die Küstenwache mit."}
    other = {"body": "Die Regierung hat eine neue Steuer auf Zucker beschlossen, teilte ein Sprecher mit."}
    assert fuse(fire, other).sources == ["0"]


def test_two_strikes_weeks_apart_are_not_one_event(fuse):
    strike = "The Nordsund navy strikes an alleged drug boat in the Kestrel Sea, killing {} people."
    assert fuse(on(17, strike.format(3)), on(3, strike.format(11))).sources == ["0"]


@pytest.mark.parametrize(
    ("earlier", "later", "day"),
    [("Tessalian drone strikes on Skarvik kill at least 12 people.", "Tessalian drone strikes kill at least 31 people across Skarvik.", 4),
     ("Nordsund intercepts a ballistic missile fired from Tessaly.", "Nordsund intercepts two missiles fired by rebels in Tessaly.", 5),
     ("In tennis, Ida Moll defeats Ana Rusk 6–3, 7–5 to win the women's singles title at the Nordsund Open.", "In tennis, Jon Brand defeats Leo Tark 6–4, 6–3 to win the men's singles title at the Nordsund Open.", 4),
     ("President Orla Venn signs an executive order withdrawing from a climate treaty.", "President Orla Venn signs an executive order delaying a ban on a video app.", 3)],
)  # fmt: skip
def test_the_same_act_on_another_occasion_is_not_fused(fuse, earlier, later, day):
    assert fuse(on(day, later), on(3, earlier)).sources == ["0"]


@pytest.mark.parametrize(
    "later",
    ["The death toll from yesterday's drone strike on a market in Skarvik, Nordsund, rises to 31.",
     "Nordsund declares a day of mourning after yesterday's drone strike on a market in Skarvik killed 12 people."],
)  # fmt: skip
def test_a_follow_up_to_an_attack_is_fused(fuse, later):
    attack = "A Tessalian drone strike destroys a covered fish market beside the old harbour in Skarvik, Nordsund, killing at least 12 people."
    assert fuse(on(4, later), on(3, attack)).sources == ["0", "1"]
