import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "LS1 4AP": "LS14AP", "it's sw1a1aa.": "SW1A1AA", "m1 1ae": "M11AE", "K1A 0B1": "K1A0B1", "1012 AB": "1012AB",
        "1012ab": "1012AB", "D02 X285": "D02X285", "94105": "94105?", "94105-1234": "941051234?", "1000-001": "1000001?",
        "00-950": "00950?", "100-0001": "1000001?", "01310-100": "01310100?", "2000": "2000?", "560001": "560001?",
        "2000 to Perth": "2000?", "1500kg": "", "75001 500 g": "75001?", "123": "", "£1500": "", "2027-01-12": "", "TRK123456789": "",
    }.items(),
)  # fmt: skip
def test_postcodes(read, text, expected):
    assert read("destination_postcode", text) == expected.split()
