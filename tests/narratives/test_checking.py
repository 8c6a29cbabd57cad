import pytest

from newsweave.narratives.checking import check

SOURCE = [
    "Judge Ilse Marrow missed the hearing on Wednesday because of illness.",
    "Judge Pavo Renn fined two shipping firms 1,200 crowns.",
    "Police said that Bruno Adeyo stole the ledger.",
]


@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        ("Ilse Marrow missed the hearing because of illness.", True),
        ("Pavo Renn fined 2 shipping firms 1200 crowns.", True),
        ("Bruno Adeyo stole the ledger, police said.", True),
        ("Pavo Renn missed the hearing because of illness.", False),
        ("Judge Hedda Lorne missed the hearing.", False),
        ("Ilse Marrow did not miss the hearing.", False),
        ("Pavo Renn fined three shipping firms 1,200 crowns.", False),
        ("Bruno Adeyo stole the ledger.", False),
        ("...", False),
    ],
)
def test_only_what_the_source_says_is_supported(entailment, claim, supported):
    assert check(claim, SOURCE, entailment).supported == supported
