import pytest

from newsweave.ingest.formats.dates import read_date


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2024-03-05T10:00:00+0100", "2024-03-05 09:00"),
        ("Tue, 05 Mar 2024 10:00:00 EST", "2024-03-05 15:00"),
        ("Tue, 05 Mar 2024 10:00:00 AEDT", "2024-03-04 23:00"),
        ("Tue, 05 Mar 2024 10:00:00 GMT+2", "2024-03-05 08:00"),
        ("Tue, 05 Mar 2024 10:00:00 +0530 (IST)", "2024-03-05 04:30"),
        ("2024-03-05 10:00 XYZ", "2024-03-05 10:00"),
        ("Ter, 10 Set 2024 10:00:00 -0300", "2024-09-10 13:00"),
        ("mar, 10 dic 2024 10:00:00 +0100", "2024-12-10 09:00"),
        ("5 de março de 2024", "2024-03-05 00:00"),
        ("5. März 2024 10:00 MEZ", "2024-03-05 09:00"),
        ("March 5th, 2024 at 3:30 pm", "2024-03-05 15:30"),
        ("2024-07-05 10:00 Europe/Berlin", "2024-07-05 08:00"),
        ("5 March 2024, 10:00 (America/Argentina/Buenos_Aires)", "2024-03-05 13:00"),
        ("2024-10-27T02:30:00+01:00[Europe/Berlin]", "2024-10-27 01:30"),
        ("05.03.2024", "2024-03-05 00:00"),
        ("25/03/2024", "2024-03-25 00:00"),
        ("2024/03/05", "2024-03-05 00:00"),
        ("20240305", "2024-03-05 00:00"),
        ("1709632800", "2024-03-05 10:00"),
        ("1709632800000", "2024-03-05 10:00"),
    ],
)
def test_a_spelling_gives_its_instant_in_utc(value, expected):
    assert read_date(value).strftime("%Y-%m-%d %H:%M %z") == f"{expected} +0000"


@pytest.mark.parametrize(
    "value", ["01/02/2024", "March 2024", "10:30", "soon", "2024-13-45", "0001-01-01", "7"]
)
def test_what_would_be_a_guess_is_refused_with_the_fix(value):
    with pytest.raises(ValueError, match="YYYY-MM-DD"):
        read_date(value)


@pytest.mark.parametrize("zone", ["XYZ", "IST", "Europe/Atlantis"])
def test_an_exact_reading_refuses_a_doubtful_zone(zone):
    with pytest.raises(ValueError, match="not a date"):
        read_date(f"5 March 2024 10:00 {zone}", exact=True)
