import pytest

from newsweave.text.figures import figures_in


@pytest.mark.parametrize(
    ("sentence", "tolls"),
    [
        ("Twenty-one people are killed and 1,200 others are injured.", {"dead": 21, "injured": 1200}),
        ("The blast killed at least 3 sailors and wounded twelve.", {"dead": 3, "injured": 12}),
        ("The death toll of the 2024 flood rises to 34, with eight missing.", {"dead": 34, "missing": 8}),
        ("The number of deaths in the wildfires rises to 16.", {"dead": 16}),
        ("Six people, including two children, are killed.", {"dead": 6}),
        ("A 61-year-old man was killed in 2008.", {}),
    ],
)
def test_tolls_are_read_however_they_are_put(sentence, tolls):
    assert figures_in(sentence).tolls == tolls
