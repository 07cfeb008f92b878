import pytest
from hypothesis import given
from hypothesis import strategies as st

from parceldesk.carrier.readers import describe_numbers
from parceldesk.carrier.readers.tracking import own_form

TRK, DIGITS, POSTAL = "TRK[0-9]{9}", "[0-9]{10}", r"[A-Z]{2}\d{9}[A-Z]{2}"


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (TRK, "it's trk 123-456-789, thanks", "TRK123456789"),
        (TRK, "https://example.test/?id=TRK123456789&x=1", "TRK123456789"),
        (TRK, "TRK123456789\nTRK123456780\n3 days late", "TRK123456789 TRK123456780"),
        (TRK, "TRK 123 456 789\nTRK 123 456 780", "TRK123456789 TRK123456780"),
        (TRK, "TRK123456789TRK123456780", "TRK123456789 TRK123456780"),
        (TRK, "42010001TRK1234567890042", "TRK123456789"),
        (TRK, "JJDTRK123456789GB", "TRK123456789"),
        (TRK, "420 10001 TRK123456789 0042", "TRK123456789"),
        (TRK, "4201 0001 TRK1 2345 6789 0042", "TRK123456789"),
        (TRK, "4201 00TR K123 4567 8900 42", "TRK123456789"),
        (TRK, "TRK1234567890 or TRK12345678", "None None"),
        (TRK, "42010001TRK12345678901", "None"),
        (TRK, "TRK12345678 5 kg", "None"),
        (TRK, "TRK12345678 0042", "None"),
        (TRK, "TRK 123 456 78", "None"),
        (TRK, "TRK 123 456 789 0", "None"),
        (TRK, "trk12", "None"),
        (TRK, "1Z999AA10123456784", "None"),
        (TRK, "1Z 999 AA1 01 2345 6784", "None"),
        (TRK, "order 123-2912251-3701696", "None?"),
        (TRK, "JD0146 0000 1234", "None"),
        (TRK, "RR123456785GB", "None"),
        (TRK, "ref 12345", "None?"),
        (TRK, "1234, 40x30x20cm, 2027-01-12, £12000, LS1 4AP", ""),
        (DIGITS, "no.0012345678", "0012345678"),
        (DIGITS, "00 1234 5678 and 0012345679", "0012345678 0012345679"),
        (DIGITS, "00 1234 5678\n00 1234 5679", "0012345678 0012345679"),
        (DIGITS, "0012345678 0012345679", "0012345678 0012345679"),
        (DIGITS, "12345678901", "None?"),
        (DIGITS, "123-2912251-3701696", "None?"),
        (DIGITS, "4201000192000012345678", "0012345678?"),
        (DIGITS, "4201 0001 9200 0012 3456 78", "0012345678?"),
        (DIGITS, "4201000190012345678", "None?"),
        (r"^AB-\d{4}-[A-Z]{2}$", "ab1234 xy", "AB-1234-XY"),
        (POSTAL, "rr 123456789 br is late", "RR123456789BR"),
        (POSTAL, "4201RR123456789BR0042", "RR123456789BR"),
        (r"[A-Z]{2}\d{6}", "1Z999AA10123456784", "None"),
        (r"\d{8}GB", "420100112345678GB0042", "12345678GB"),
        (r"\d{8}GB", "112345678GB", "None"),
        ("[A-Z0-9]{8}", "send 5 kg to me", ""),
    ],
)
def test_tracking_numbers(read, readers_with, pattern, text, expected):
    assert read("tracking_number", text, readers_with(tracking_pattern=pattern)) == expected.split()


@given(
    digits=st.from_regex("[0-9]{9}", fullmatch=True),
    gaps=st.lists(st.sampled_from(["", "", " ", "-"]), min_size=9, max_size=9),
)
def test_any_spacing_gives_the_same_number(read, digits, gaps):
    typed = "trk" + "".join(gap + digit for gap, digit in zip(gaps, digits, strict=True))
    assert read("tracking_number", f"where is {typed}?") == [f"TRK{digits}"]


def test_a_look_alike_is_quoted_whole_and_ours_are_described(settle):
    assert settle("tracking_number", "it is JD0146 0000 1234.").note == (
        "JD0146 0000 1234 doesn't look like a tracking number from DemoLivery. Ours look like TRK followed by 9 digits."
    )


@pytest.mark.parametrize(
    ("pattern", "expected"),
    {
        TRK: "TRK followed by 9 digits", DIGITS: "are 10 digits long", r"^\d{10,12}$": "10 to 12 digits",
        r"KF-\d{4}-[A-Z]{2}\d{2}": "KF-0000-AA00, where 0 stands for any digit and A for any letter",
        r"A0\d\d[A-Z]": "A0##?, where # stands", "[A-Z0-9]{8}": "8 letters or digits", r"PX\w+": "start with PX,",
        r"PXY?\d+": "start with PX,", r"(AB|CD)\d{6}": "on the label", r"AB\d{4}|\d{9}": "You can find",
    }.items(),
)  # fmt: skip
def test_describing_numbers(language, pattern, expected):
    assert expected in describe_numbers(pattern, language)


def test_own_form():
    assert own_form("ab 1234 xy", r"AB-\d{4}-[A-Z]{2}") == "AB-1234-XY"
    assert own_form("ab 123", r"AB-\d{4}") is None
