import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "it's jo.o’neil+x@mail.example.co.uk.": ["jo.o'neil+x@mail.example.co.uk"], "07700 900123": ["07700900123?"],
        "call +1 (415) 555-0132 now": ["+14155550132?"], "06 12 34 56 78": ["0612345678?"], "06.12.34.56.78": ["0612345678?"],
        "(415) 555-0132": ["4155550132?"], "+44 (0)20 7946 0958": ["+442079460958?"], "030/1234567": ["0301234567?"],
        "07700 900123 6pm": ["07700900123?"], "tel:07700900123": ["07700900123?"], "0770090012\n0770090013": ["0770090012?", "0770090013?"],
        "2027-01-12": [], "12/01/2027 10:30": [], "12.01.2027": [], "12 01 2027": [], "TRK123456789": [], "12345": [],
        "Support@DemoLivery.example": [], "a@b": [], "Berlin 10115 20 kg": [],
    }.items(),
)  # fmt: skip
def test_contacts(read, text, expected):
    assert read("contact", text) == expected


def test_the_companys_own_phone_is_no_contact(read, readers_with):
    readers = readers_with(contact="help@kf.example or +44 20 7946 0958")
    assert read("contact", "I rang 020 7946 0958 and wrote to help@kf.example", readers) == []
