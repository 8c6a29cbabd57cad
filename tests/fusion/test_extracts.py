# ruff: noqa: E501
import pytest

from newsweave.config.models import ModelSettings
from newsweave.fusion.extractive import headline
from newsweave.narratives.offline import Fuser
from newsweave.relations.offline import as_one_story, embed
from newsweave.schemas.article import Article
from tests.support.ferry import ARREST, FIRE, RESCUE

QUAKE = "An earthquake strikes the town of Brask in Tessaly, killing at least {} people."


@pytest.fixture
def fuse(encoder):
    def fuse(*articles, interests=()):
        entries = embed([Article(**{"id": str(n)} | each) for n, each in enumerate(articles)], encoder.encode)
        fuser = Fuser(ModelSettings(llm_enabled=False), encoder.encode, None)
        return fuser.fuse(as_one_story(entries), interests)

    return fuse


def told(narrative):
    return [sentence.text for sentence in narrative.sentences]


def on(day, body, **fields):
    return {"body": body, "published_at": f"2025-03-{day:02}T12:00:00Z"} | fields


def test_a_risen_toll_is_given_with_its_date_and_the_old_one_is_gone(fuse):
    risen = "The death toll from the earthquake in Brask, Tessaly, rises to 95."
    old = "A magnitude 6.4 earthquake strikes the town of Brask in Tessaly, killing at least 20 people."
    expected = [f"[5 Mar 2025] {risen}", f"[3 Mar 2025] {old.partition(',')[0]}."]
    assert told(fuse(on(5, risen), on(3, old))) == expected
    assert told(fuse(on(3, old), on(5, risen))) == expected[::-1]


def test_each_place_keeps_its_own_toll(fuse):
    toll = "The death toll from Storm Ondine in {} rises to {} as Storm Ondine floods spread."
    narrative = fuse(
        on(5, toll.format("Skarvik", 30)),
        on(4, toll.format("Varnholm", 8)),
        on(3, toll.format("Skarvik", 12)),
    )
    assert told(narrative) == [
        f"[5 Mar 2025] {toll.format('Skarvik', 30)}",
        f"[4 Mar 2025] {toll.format('Varnholm', 8)}",
    ]


def test_sources_that_disagree_are_both_named(fuse):
    narrative = fuse(
        on(3, QUAKE.format(20), source="Nordsund Wire"), on(3, QUAKE.format(35), source="Radio Kestrel")
    )
    assert told(narrative) == [f"[Nordsund Wire] {QUAKE.format(20)}", f"[Radio Kestrel] {QUAKE.format(35)}"]


def test_sunday_in_an_old_source_is_dated(fuse):
    assert told(fuse(on(3, "The bridge closed on Sunday."))) == ["[3 Mar 2025] The bridge closed on Sunday."]
    assert told(fuse({"body": "The bridge closed on Sunday."})) == ["The bridge closed on Sunday."]


def test_like_events_in_two_places_are_not_fused(fuse):
    quake = "A Mw {} earthquake strikes {}, damaging many buildings."
    assert fuse(
        on(3, quake.format(6.2, "Istanbul, Turkey")), on(3, quake.format(6.3, "Esmeraldas, Ecuador"))
    ).sources == ["0"]


@pytest.mark.parametrize("kind", [{"opinion": True}, {"use": "link"}])
def test_opinions_and_mere_links_are_not_fused(fuse, kind):
    assert fuse(FIRE, RESCUE).sources == ["fire", "rescue"]
    assert fuse(FIRE, RESCUE | kind).sources == ["fire"]


def test_an_opinion_stands_alone_and_says_what_it_is(fuse):
    narrative = fuse(FIRE | {"opinion": True}, RESCUE)
    assert narrative.sources == ["fire"]
    assert narrative.label.startswith("Opinion") and narrative.short_text.startswith("Opinion: ")


def test_nothing_dangles_and_no_furniture_or_loose_quotation_is_told(fuse):
    body = (
        "SKARVIK (Reuters) - The ferry Aurora caught fire off Skarvik. Click here to subscribe to our alerts. "
        "He was later questioned about the missing logbook. The move angered relatives waiting on the quay. "
        "“We are shocked. The owners cut every corner on safety. It must stop,” a union official said. "
        "Lifeboats brought 310 passengers ashore."
    )
    narrative = fuse(FIRE, {"title": FIRE["title"], "body": body})
    assert told(narrative) == [FIRE["body"], "Lifeboats brought 310 passengers ashore."]


def test_interests_change_the_emphasis(fuse):
    details = [
        "Insurers expect claims for the wrecked vessel and its cargo of new cars to cost the shipping industry many millions, and shares in the owner fell sharply.",
        "Biologists fear that leaking diesel will poison seals and nesting seabirds along a protected stretch of shoreline during the spring breeding season.",
        "Hospitals treated dozens of travellers for burns and smoke inhalation, and surgeons were called in from three neighbouring regions to work through the night.",
        "Lawyers for the crew plan to sue the operator, arguing in court that inspectors had warned about faulty wiring on several occasions without any result.",
        "Tourist offices cancelled weekend excursions and arranged hotel rooms, meals and charter flights for the holidaymakers who were stranded on outlying islands.",
    ]  # fmt: skip
    article = FIRE | {"body": " ".join([FIRE["body"], *details])}
    wildlife, money = (told(fuse(article, interests=[each])) for each in ("wildlife", "stock markets"))
    assert wildlife[0] == money[0] == FIRE["body"]
    assert details[1] in wildlife and details[0] in money and wildlife != money


def test_other_languages_are_fused_only_where_their_words_agree(fuse):
    fire = {"body": "Die Fähre Aurora ist vor Skarvik in Brand geraten, teilte die Küstenwache mit."}
    other = {"body": "Die Regierung hat eine neue Steuer auf Zucker beschlossen, teilte ein Sprecher mit."}
    assert fuse(fire, other).sources == ["0"]


@pytest.mark.parametrize(
    ("ending", "kept"),
    [(", killing two customs officers and injuring more than forty of the dock workers.", ""),
     (", killing two customs officers and forty dock workers, according to the police.", ", according to the police"),
     (", killing two customs officers and forty dock workers, if the port's owner is right.", None),
     (" during a long night of public celebrations for the hundredth anniversary of the founding of the republic of Nordsund and its navy.", " during a long night of public celebrations…")],
)  # fmt: skip
def test_an_untitled_article_gets_a_whole_headline(encoder, ending, kept):
    clause = "A warehouse full of fireworks explodes in the old port of Skarvik"
    [entry] = embed([Article(id="a", body=clause + ending)], encoder.encode)
    assert headline(entry) == clause + (ending[:-1] if kept is None else kept)


def test_the_short_text_fits_a_notification_and_is_never_cut(fuse):
    lead = (
        "The captain of the ferry Aurora "
        + "and of many other ships " * 8
        + "is guilty, one witness claimed."
    )
    assert fuse(ARREST | {"body": lead}).short_text == ARREST["title"]
    assert fuse({"body": lead, "source": "Radio Kestrel"}).short_text == "A new report from Radio Kestrel"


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


def test_a_cut_headline_keeps_its_verb(encoder):
    text = "The wooden ferry Aurora travelling from Skarvik to Varnholm, carrying around four hundred people and their cars, catches fire and sinks off Brask."
    assert headline(embed([Article(id="a", body=text)], encoder.encode)[0]) == text[:-1]


def test_a_scraped_notice_is_never_focal_and_a_caption_never_leads(fuse):
    caption = "Smoke rises from the Aurora. Crews worked all night. (Ida Moll / Staff Photographer)"
    narrative = fuse(
        {"body": "The transcript could not be loaded."}, {"body": f"{caption}\n\n{FIRE['body']}"}
    )
    assert (narrative.headline, told(narrative)) == (FIRE["body"][:-1], [FIRE["body"]])


def test_sources_are_listed_by_first_mention(fuse):
    reports = [
        on(day, each["body"], title=each["title"], id=each["id"])
        for day, each in [(3, FIRE), (5, ARREST), (4, RESCUE)]
    ]
    for order in (reports, [reports[0], *reports[:0:-1]]):
        narrative = fuse(*order)
        assert (
            narrative.sources
            == [sentence.sources[0] for sentence in narrative.sentences]
            == ["fire", "rescue", "arrest"]
        )


def test_percentages_of_different_things_are_no_dispute(fuse):
    def rate(text, source):
        return {"title": "Bank of Nordsund cuts rates", "body": text, "source": source}

    cut = rate("The Bank of Nordsund cut its interest rate to 2 percent.", "Wire")
    shares = rate("Shares rose 4 percent after the Bank of Nordsund cut its interest rate.", "Ledger")
    assert told(fuse(cut, shares)) == [cut["body"], shares["body"]]
    assert told(fuse(cut, rate(cut["body"].replace("2", "3"), "Ledger")))[0].startswith("[Wire] ")
