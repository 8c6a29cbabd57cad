import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsweave.text.passages import passages

OPENING = "Senator Ida Moll fell from cliffs near Skarvik, a report found."


@pytest.mark.parametrize(
    ("sentence", "leans", "needs"),
    [
        ("Lifeboats searched the bay all night.", False, ""),
        ("Walkers are warned to avoid the cliffs.", False, "cliff"),
        ("As Moll turned back, a ledge gave way.", False, "moll"),
        ("Friends of Ms Moll held a vigil.", False, "moll"),
        ("The Democrat, who was 61, led two committees.", True, ""),
        ("The coroner ruled out foul play.", True, ""),
        ("Authorities say she ignored two signs.", True, ""),
        ("Jon Brand said he saw nothing.", False, ""),
        ("Two days later, a walker found a rucksack.", True, ""),
    ],
)
def test_a_sentence_knows_what_it_takes_for_granted(sentence, leans, needs):
    _, passage = passages(f"{OPENING} {sentence}")
    assert (passage.leans, passage.needs) == (leans, frozenset(needs.split()))


@pytest.mark.parametrize(
    "furniture",
    [
        "A leopard sits in a tree at a reserve in Tessaly.",
        "Visitors arrive at the house. Police are investigating. AP Photo/Jon Brand",
        "The author is a columnist.",
        "Voltara VLT, +0.88% said that sales rose.",
        "Voltara did not immediately respond to a request for comment.",
    ],
)
def test_captions_and_notices_are_not_quoted(furniture):
    assert [each.text for each in passages(f"{furniture}\n{OPENING}")] == [OPENING]


def test_an_error_page_has_nothing_to_quote():
    assert list(passages("Sorry, the page you requested was not found.\nPlease check the address.")) == []


@given(st.text(st.sampled_from("aB 1.,\"“”()[]\n-/:中é'?"), max_size=80) | st.text(max_size=40))
def test_a_passage_is_always_the_articles_own_text(text):
    assert all(passage.text in text for passage in passages(text))
