# ruff: noqa: E501
import pytest

from tests.support.ferry import ARREST, FIRE, RESCUE
from tests.support.narratives import on, told

QUAKE = "An earthquake strikes the town of Brask in Tessaly, killing at least {} people."
STORM = {
    "title": "Storm closes Velmar harbour",
    "body": "Velmar harbour was closed on Saturday after a storm tore away part of the north pier. Harbour master Tor Aske said repairs would take three weeks.",
    "source": "Velmar Post",
}
CLAIM = "Velmar mayor Ida Brenn has sold the harbour to a foreign bank."
CHECK = f"{CLAIM} That is the claim in a post shared 9,000 times this week. It is false. Land records show that the town still owns the harbour."
FILLER = (
    "The school has 600 pupils and 45 teachers, and moved to its present building beside the river in 1998. "
    "Its governors are due to meet on Thursday to discuss next year's budget and the repair of the sports hall. "
    "Parents were informed by letter at the end of last week, and lessons have gone ahead as usual. "
    "The local authority inspects each of its schools every third year, and last came in the autumn. "
    "A new wing for music and drama, paid for by former pupils, is to open in September."
)


def everything(narrative):
    return " ".join([narrative.headline, narrative.short_text, *told(narrative)])


@pytest.mark.parametrize(
    ("accusation", "response"),
    [("A teacher at Skarvik High School, Paul Renn, has been accused of assaulting a pupil.", "Renn denies the allegation."),
     ("A teacher at Skarvik High School, Paul Renn, has been charged with assaulting a pupil.", "His lawyer called the case a fabrication."),
     ("A teacher at Skarvik High School, Paul Renn, has been charged with assaulting a pupil.", "The charge was denied by Ida Moll, Renn's lawyer."),
     ("Parents have sued Skarvik High School, saying that it hid an assault on a pupil.", "The school declined to comment."),
     ("A teacher at Skarvik High School, Paul Renn, has been accused of assaulting a pupil.", "Police said they found no evidence of a crime and have closed the case.")],
)  # fmt: skip
def test_a_response_is_told_with_its_accusation_however_late_it_stands(fuse, accusation, response):
    narrative = fuse({"title": "School under scrutiny", "body": f"{accusation} {FILLER} {response}"})
    assert told(narrative)[0] == accusation and response in told(narrative)


@pytest.mark.parametrize(
    ("body", "response"),
    [("Die Staatsanwaltschaft wirft dem Bürgermeister Jens Maurer Bestechlichkeit vor. Das Rathaus wurde am Montag durchsucht. Der Rat tagt am Freitag.", "Maurer weist die Vorwürfe zurück."),
     ("La fiscalía acusa al alcalde Pablo Rey de cobrar sobornos. La policía registró el ayuntamiento el lunes. El pleno se reúne el viernes.", "Rey asegura que es inocente."),
     ("Le parquet accuse le maire Luc Marin de corruption. La mairie a été perquisitionnée lundi. Le conseil se réunit vendredi.", "M. Marin conteste les faits."),
     ("O Ministério Público acusa o autarca Rui Lobo de corrupção. A câmara foi alvo de buscas na segunda-feira. A assembleia reúne-se na sexta-feira.", "Lobo nega as acusações.")],
)  # fmt: skip
def test_so_it_is_in_the_other_languages(fuse, body, response):
    assert response in told(fuse({"body": f"{body} {response}"}))


@pytest.mark.parametrize("title", [{"title": "Fact check: Velmar harbour sale"}, {"title": CLAIM[:-1]}, {}])
def test_a_debunked_claim_is_never_told_as_fact(fuse, title):
    narrative = fuse({"body": CHECK} | title)
    assert told(narrative)[0] == f"The claim: “{CLAIM}”"
    assert "It is false." in told(narrative)
    assert narrative.genre == "fact_check" and narrative.headline.startswith("Fact check")
    assert narrative.short_text.startswith(("Fact check", "The claim: "))


def test_a_fake_is_called_one_in_the_push_too(fuse):
    body = "A clip shared on Monday appears to show Mayor Ida Renn of Gault taking an envelope of cash from a builder. Police said this video is a fake. Renn has led the council since 2019."
    narrative = fuse({"title": "Clip appears to show mayor taking cash", "body": body})
    assert "Police said this video is a fake." in told(narrative) and "fake" in narrative.short_text


@pytest.mark.parametrize(
    ("body", "opening"),
    [("FALSE: The Orrin bridge failed its safety test in May. The test was passed, the inspectors' report shows.", "FALSE: The Orrin bridge"),
     ("UNION: Kestrel Ferries broke the pay deal and lied to its crews. The company says that it has kept the deal.", "UNION: Kestrel Ferries")],
)  # fmt: skip
def test_a_verdict_or_a_speaker_is_no_dateline(fuse, body, opening):
    assert opening in told(fuse({"title": "Dispute", "body": body}))[0]


@pytest.mark.parametrize(
    "dateline", ["SKARVIK (Reuters) - ", "(CNN) ", "SKARVIK, Nordsund, March 3 (Meridian) — "]
)
def test_a_dateline_is_cut(fuse, dateline):
    assert told(fuse(FIRE | {"body": dateline + FIRE["body"]})) == [FIRE["body"]]


@pytest.mark.parametrize(
    "sentence",
    ["Velmar council chose Cllr. Ida Brenn as its leader on Saturday.",
     "The trophy went to 1. FC Velmar after a penalty shoot-out on Saturday.",
     "A study by Voss et al. [2024] found that Velmar harbour is silting up.",
     "Der FC Bayern hat am 17. Spieltag mit 3:1 gegen Borussia Dortmund gewonnen.",
     "Bei einem Brand im Hafen ist am 3. Januar ein Schaden von rund 12 Mio. Euro entstanden."],
)  # fmt: skip
def test_a_full_stop_inside_a_sentence_does_not_end_it(fuse, sentence):
    assert told(fuse({"body": sentence})) == [sentence]


def test_a_block_quotation_is_left_out(fuse):
    body = "<p>A storm closed Velmar harbour on Saturday and damaged the north pier.</p><p>An anonymous post on a local forum read:</p><blockquote><p>Harbour master Tor Aske stole the money for the north pier repairs.</p></blockquote><p>There is no evidence for this.</p>"
    other = {"title": "Row after storm closes Velmar harbour", "body": body}
    for narrative in (fuse(STORM, other), fuse(other)):
        assert "stole" not in everything(narrative) and "no evidence for this" not in everything(narrative)


@pytest.mark.parametrize(
    ("other", "label"),
    [({"title": "Velmar mayor has storm arrested for closing harbour", "body": "Velmar mayor Ida Brenn ordered police to arrest the storm that closed Velmar harbour on Saturday.", "category": "Satire"}, "Satire"),
     ({"title": "Storm closes Velmar harbour, but Lumo boats sail on", "body": "Lumo boats are the safest on the north pier of Velmar harbour. Order yours today and save 20%. This content was paid for by Lumo."}, "Advertisement"),
     ({"title": "Velmar harbour must never close again", "body": "I have watched Velmar's council neglect the north pier for years. Its members should be ashamed, and we should vote them out."}, "Opinion")],
)  # fmt: skip
def test_only_reports_are_told_as_fact(fuse, other, label):
    assert fuse(STORM, other).sources == ["0"] and fuse(other, STORM).sources == ["1"]
    alone = fuse(other | {"source": "Ostrand Echo"})
    assert all(each.startswith(f"{label}: ") for each in (alone.headline, alone.short_text, alone.label))
    assert [each.partition("“")[0] for each in told(alone)] == [f"{label} from Ostrand Echo: "]


def test_a_declared_joke_is_no_news(fuse):
    body = "Velmar will paint its harbour pink next month, the council has decided.\n\nUpdate: This story was an April Fools' joke."
    assert fuse({"title": "Velmar to paint harbour pink", "body": body}).genre == "satire"


def test_the_publishers_genre_wins(fuse):
    assert fuse(FIRE | {"genre": "press_release"}).genre == "press_release"
    assert fuse({"body": CHECK, "genre": "report"}).genre == "report"


def test_a_result_takes_the_place_of_its_preview(fuse):
    result = on(3, "Pia Lund won the Velmar Open on Saturday, beating Mira Solt in the final in straight sets.", 16, title="Lund wins Velmar Open", id="result")  # fmt: skip
    preview = on(3, "Pia Lund will face Mira Solt in the Velmar Open final this afternoon. Solt is the favourite to win the title.", 6, title="Lund to face Solt in Velmar Open final")  # fmt: skip
    for narrative in (fuse(result, preview), fuse(preview, result)):
        assert (narrative.headline, told(narrative), narrative.sources) == (
            result["title"],
            [result["body"]],
            ["result"],
        )


def test_a_risen_toll_leads_and_the_event_is_dated_background(fuse):
    risen = "The death toll from the earthquake in Brask, Tessaly, rises to two hundred."
    old = "A powerful earthquake destroys much of the old town of Brask in Tessaly, killing at least 150 people."
    for narrative in (fuse(on(5, risen), on(3, old)), fuse(on(3, old), on(5, risen))):
        first, background = told(narrative)
        assert first == risen and "150" not in everything(narrative)
        assert background.startswith("Reported earlier, on 3 March 2025: A powerful earthquake destroys")
        assert [each.published_at.day for each in narrative.sentences] == [5, 3]


def test_sources_that_disagree_are_both_named(fuse):
    narrative = fuse(
        on(3, QUAKE.format(20), source="Nordsund Wire"), on(3, QUAKE.format(35), source="Radio Kestrel")
    )
    assert told(narrative) == [
        f"According to Nordsund Wire: {QUAKE.format(20)}",
        f"According to Radio Kestrel: {QUAKE.format(35)}",
    ]
    assert [each.outlet for each in narrative.sentences] == ["Nordsund Wire", "Radio Kestrel"]


def test_percentages_of_different_things_are_no_dispute(fuse):
    cut = {
        "title": "Bank of Nordsund cuts rates",
        "body": "The Bank of Nordsund cut its interest rate to 2 percent.",
    }
    shares = cut | {"body": "Shares rose 4 percent after the Bank of Nordsund cut its interest rate."}
    assert "According to" not in everything(fuse(cut, shares))


def test_one_fact_is_told_once_and_cites_every_source_that_has_it(fuse):
    again = "Flames broke out in the engine room of the car ferry Aurora overnight, while it was crossing from Varnholm to Skarvik in heavy seas."
    narrative = fuse(FIRE, {"title": "Ferry Aurora on fire off Skarvik", "body": again, "id": "again"})
    assert told(narrative) == [FIRE["body"]]
    assert [each.sources for each in narrative.sentences] == [["fire", "again"]]
    assert narrative.sentences[0].passages == {"again": again}


def test_another_source_adds_what_the_first_lacks(fuse):
    narrative = fuse(FIRE, RESCUE)
    assert told(narrative) == [FIRE["body"], RESCUE["body"]]
    assert [each.sources for each in narrative.sentences] == [["fire"], ["rescue"]]


def test_the_news_leads_wherever_it_stands(fuse):
    news = "The Garland shipyard in Skarvik will close in October with the loss of 620 jobs, its owner said on Tuesday."
    scene = "Every morning for 31 years, Ida Moll has cycled past the same two cranes. This week she stopped to look at them."
    narrative = fuse(
        {"title": "The last crane", "body": f"{scene} {news} The owner blamed the price of steel."}
    )
    assert told(narrative)[0] == narrative.short_text == news and "cycled" not in everything(narrative)


def test_no_boilerplate_or_torn_quotation_is_told(fuse):
    body = (
        "Smoke rises from the Aurora. (Ida Moll / Staff Photographer)\n\n"
        f"{FIRE['body']} Click here to subscribe to our alerts. Lifeboats brought 310 passengers ashore.\n\n"
        "“We are shocked. The owners cut every corner on safety.\n\n“It must stop,” a union official said."
    )
    narrative = fuse({"body": "The transcript could not be loaded."}, {"body": body})
    assert told(narrative)[:2] == [FIRE["body"], "Lifeboats brought 310 passengers ashore."]
    assert not any(
        word in everything(narrative) for word in ("Photographer", "subscribe", "corner", "transcript")
    )


def test_an_untitled_brief_is_headed_by_a_whole_clause(fuse):
    clause = "A warehouse full of fireworks explodes in the old port of Skarvik"
    text = f"{clause}, killing two customs officers and injuring more than forty of the dock workers who were on the night shift."
    headline = fuse({"body": text}).headline
    assert headline.startswith(clause) and text.startswith(headline) and len(headline) <= 120


def test_the_push_never_loses_who_said_it(fuse):
    lead = "The captain of the ferry Aurora was drunk on the bridge and had ordered the fire alarms to be switched off before the night crossing from Varnholm to Skarvik last week, one dismissed member of the crew has claimed."
    assert fuse(ARREST | {"body": lead}).short_text == ARREST["title"]
    untitled = fuse({"body": lead})
    assert untitled.headline.endswith(", one dismissed member of the crew has claimed")
    assert len(untitled.short_text) <= 178
    assert "drunk" not in untitled.short_text or untitled.short_text.endswith("has claimed.")


def test_another_language_gets_whole_sentences_of_one_source(fuse):
    first = "德国汉堡港一座仓库周六发生火灾,造成五人死亡。"
    narrative = fuse({"title": "汉堡港仓库火灾造成五人死亡", "body": f"{first}警方表示,约200名消防员参与灭火。"}, {"body": "德国汉堡港一座仓库周六发生火灾,已造成五人死亡。"})  # fmt: skip
    assert (narrative.language, narrative.sources, told(narrative)[0]) == ("zh", ["0"], first)


def test_interests_change_the_emphasis(fuse):
    details = [
        "Insurers expect claims for the wrecked vessel and its cargo of new cars to cost the shipping industry many millions, and shares in the owner fell sharply.",
        "Biologists fear that leaking diesel will poison seals and nesting seabirds along a protected stretch of shoreline during the spring breeding season.",
        "Hospitals treated dozens of travellers for burns and smoke inhalation, and surgeons were called in from three neighbouring regions to work through the night.",
        "Lawyers for the crew plan to sue the operator, arguing in court that inspectors had warned about faulty wiring on several occasions without any result.",
        "Tourist offices cancelled weekend excursions and arranged hotel rooms, meals and charter flights for the holidaymakers who were stranded on outlying islands.",
    ]  # fmt: skip
    article = FIRE | {"body": " ".join([FIRE["body"], *details])}
    wildlife, law = (told(fuse(article, interests=[each])) for each in ("wildlife", "courts and lawsuits"))
    assert wildlife[0] == law[0] == FIRE["body"]
    assert details[1] in wildlife and details[3] in law and details[3] not in wildlife
