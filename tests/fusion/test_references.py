# ruff: noqa: E501
import pytest

from newsweave.cli.lines import article_from
from newsweave.nlp.event_kinds import event_kinds
from newsweave.relations import offline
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


@pytest.mark.parametrize(
    ("report", "sequel", "twin"),
    [(("Vet accused of faking records", "A vet in Ormsleigh, Carla Dunnett, is accused of faking vaccination records for 200 horses."),
      ("Dunnett cleared", "The case against Carla Dunnett has been dropped after a review found a clerical error."),
      ("Vet accused of faking records", "A vet in Tadbury, Neil Prosser, is accused of faking vaccination records for 90 dogs.")),
     (("Lotsen in Sielhafen streiken", "Die Lotsen in Sielhafen wollen am Freitag streiken. Kein Schiff soll einlaufen."),
      ("Einigung in der Nacht", "Der Ausstand der Lotsen in Sielhafen ist abgesagt. Beide Seiten nahmen den Schlichterspruch an."),
      ("Lotsen in Kranzmünde streiken", "Die Lotsen in Kranzmünde wollen am Freitag streiken. Kein Schiff soll auslaufen.")),
     (("Desaparece un espeleólogo en Arbizún", "Los bomberos buscan a Unai Lasarte, que entró el lunes en una cueva de Arbizún."),
      ("Rescatado con vida", "Unai Lasarte ha sido localizado ileso a trescientos metros de profundidad."),
      ("Desaparece un espeleólogo en Montefrío", "Los bomberos buscan a Pablo Ceballos, que entró el lunes en una cueva de Montefrío.")),
     (("Un car se renverse à Vaubrey : 15 morts", "Un car s'est renversé à Vaubrey lundi, faisant 15 morts selon les pompiers."),
      ("Le bilan revu à la baisse", "L'accident de Vaubrey a fait six morts et non quinze, a corrigé la préfecture."),
      ("Un car se renverse à Lorgeac : 4 morts", "Un car s'est renversé à Lorgeac lundi, faisant 4 morts selon les pompiers.")),
     (("Cheias matam 150 em Tambaúna", "As cheias mataram 150 pessoas em Tambaúna, segundo as autoridades."),
      ("Balanço agrava-se", "O número de mortos em Tambaúna subiu para duzentos, disse o governador."),
      ("Cheias matam 40 em Corvelo", "As cheias mataram 40 pessoas em Corvelo, segundo as autoridades.")),
     (("Landslide kills 30 in North Korea", "A landslide has killed 30 people in North Korea, officials said."),
      ("Toll rises", "The death toll from the landslide in North Korea has risen to two hundred."),
      ("Landslide kills 8 in South Korea", "A landslide has killed 8 people in South Korea, officials said."))],
)  # fmt: skip
def test_a_sequel_joins_its_story_and_is_fused_but_a_twin_is_not(fuse, encoder, report, sequel, twin):
    given = [
        on(day, body, hour, title=title)
        for (title, body), day, hour in ((report, 3, 9), (twin, 3, 14), (sequel, 4, 10))
    ]
    assert set(fuse(*given).sources) <= {"0", "2"}
    assert "2" in fuse(*given).sources
    entries = offline.embed([article_from(each | {"id": n}) for n, each in enumerate(given)], encoder.encode)
    story_of = offline.cluster(entries, offline.built_in_likeness(False)).story_of
    assert story_of["0"] == story_of["2"] != story_of["1"]


@pytest.mark.parametrize("people", ["Israeli", "Palestinian", "Afghan", "Swiss"])
def test_a_nationality_is_no_kind_of_event(analyser, people):
    texts = [
        f"{people} start-up wins an award for its app",
        f"{people} bus drivers strike over pay",
        f"{people} jets bomb a port",
    ]
    assert [event_kinds(each)["warfare"] > 0.3 for each in analyser.encode(texts)] == [False, False, True]
