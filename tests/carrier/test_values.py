from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parceldesk.carrier.readers.days import Days
from parceldesk.carrier.readers.measures import Sizes, Weights
from parceldesk.carrier.readers.places import Places
from parceldesk.carrier.readers.services import Services
from parceldesk.carrier.readers.tracking import TrackingNumbers

DAYS = Days(lambda: date(2027, 1, 12))  # a Tuesday


def values(reader, text):
    """The values found, where the longest of overlapping mentions wins."""
    found = list(reader.find(text))
    best = [m for m in found if not any(o.overlaps(m) and o.end - o.start > m.end - m.start for o in found)]
    return [m.value for m in sorted(best, key=lambda m: m.start) if m.value]


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "2.5kg": ["2.5 kg"], "is 8,5 Kilos.": ["8.5 kg"], "1,200 g": ["1200 g"], "1.200 g": ["1200 g"],
        "1,250 kg": ["1.25 kg"], ".5 lb": ["0.5 lb"], "a 12-pound box": ["12 lb"], "2 lb 4 oz": ["2.25 lb"],
        "twenty-five pounds": ["25 lb"], "two and a half kilos": ["2.5 kg"], "half a kilo": ["0.5 kg"],
        "a kilo and a half": ["1.5 kg"], "three quarters of a pound": ["0.75 lb"], "1 1/2 lbs": ["1.5 lb"],
        "2½ kg": ["2.5 kg"], "3/4 lb": ["0.75 lb"], "a hundred and fifty grams": ["150 g"], "2 stone": ["2 st"],
        "one point five kg": ["1.5 kg"], "5 kg or 7 kg": ["5 kg", "7 kg"], "box,3kg": ["3 kg"], "2 kilo 500": ["2.5 kg"],
        "worth 50 pounds": [], "£20 for 3 shirts": [], "0 kg": [], "it's -5 kg": [], "5 gifts": [], "1.2.3 kg": [],
    }.items(),
)  # fmt: skip
def test_weights(tariff, text, expected):
    assert values(Weights(lambda: tariff), text) == expected


@pytest.mark.parametrize(
    ("text", "asked", "expected"),
    [
        ("17", True, ["17 lb"]),
        ("about twelve I think", True, ["12 lb"]),
        ("it weighs 4", False, ["4 lb"]),
        ("17", False, []),
        ("3 sweaters", True, []),
        ("$40", True, []),
    ],
)
def test_a_bare_number_is_a_weight_only_where_one_is_expected(tariff, text, asked, expected):
    assert [m.value for m in Weights(lambda: tariff).guess(text, expected=asked)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "40x30x20cm": ["40x30x20 cm"], "24 × 18 × 12 inches": ["24x18x12 in"], '12" x 10" x 8"': ["12x10x8 in"],
        "forty by thirty by twenty cm": ["40x30x20 cm"], "1 m x 50 cm x 20,5 cm": ["100x50x20.5 cm"],
        "60 cm long, 40 wide and 30 high": ["60x40x30 cm"], "a 30 cm cube": ["30x30x30 cm"],
        "10x10x10": ["10x10x10 in"], "5 kg, 40x30x20 cm": ["40x30x20 cm"], "sizes 1, 2 and 3": [],
    }.items(),
)  # fmt: skip
def test_sizes(tariff, text, expected):
    assert values(Sizes(lambda: tariff), text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "today": "01-12", "tmrw": "01-13", "the day after tomorrow": "01-14", "on Friday": "01-15", "monday": "01-18",
        "next Monday": "01-18", "Thursday next week": "01-21", "in three days": "01-15", "a week from today": "01-19",
        "on the 20th": "01-20", "on the 5th": "02-05", "3 Feb": "02-03", "March the first": "03-01",
        "Friday 22nd January 2027": "01-22", "2027-02-01": "02-01", "21.01.2027": "01-21", "on 1/20": "01-20",
        "on 02/01": "02-01", "I can't come before Saturday": "01-16",
        "will it arrive by Friday": None, "her birthday is on the 20th": None, "31 February": None, "1/2 kg": None,
        "he turns 9 on the 28th, will it be in time": None, "in March": "03-01", "I may send it": None, "on the 3rd floor": None,
    }.items(),
)  # fmt: skip
def test_days(text, expected):
    assert values(DAYS, text) == ([f"2027-{expected}"] if expected else [])


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "from the U.S. to the UK": "United States, United Kingdom", "München to Firenze": "Germany, Italy",
        "deutschland -> españa": "Germany, Spain", "from Itlay to germny": "Italy, Germany",
        "glasgow to são paulo": "United Kingdom, Brazil", "to London, Ontario": "Canada", "Paris, Texas": "United States",
        "from nice to rome": "France, Italy", "from Reading to Lyon": "United Kingdom, France", "to Valencia": "Spain",
        "NYC to LA": "United States, United States", "us to canada": "United States, Canada", "to 東京": "Japan",
        "our Spanish warehouse": "Spain", "to Sofia in Madrid": "Spain", "to turkey": "Turkey", "in Ohio": "United States",
        "to Dublin": "Ireland", "in March": "", "from Manch to B'ham": "United Kingdom, United Kingdom",
        "a nice china vase": "", "some French wine": "", "can you help us": "", "my friend Paris": "",
        "send my mobile to Rome": "Italy", "a frozen turkey": "", "made in China": "", "I was reading about it": "",
    }.items(),
)  # fmt: skip
def test_places(tariff, gazetteer, text, expected):
    assert ", ".join(values(Places(lambda: tariff, gazetteer), text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "EXPRESS": ["Express"],
        "exprses": ["Express"],
        "pick-up and door delivery": ["Pick from home", "Drop in home"],
        "an empress": [],
    }.items(),
)
def test_services(tariff, gazetteer, text, expected):
    assert values(Services(lambda: tariff, gazetteer.words, None), text) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("TRK[0-9]{9}", "it's trk 123-456-789, thanks", ["TRK123456789"]),
        ("TRK[0-9]{9}", "https://example.test/?id=TRK123456789&x=1", ["TRK123456789"]),
        ("TRK[0-9]{9}", "TRK1234567890 or TRK12345678", []),
        ("[0-9]{10}", "no.0012345678", ["0012345678"]),
        ("[0-9]{10}", "00 1234 5678 and 0012345679", ["0012345678", "0012345679"]),
        ("[0-9]{10}", "call me on 0712345678", []),
        ("[0-9]{10}", "12345678901", []),
        (r"^AB-\d{4}-[A-Z]{2}$", "ab1234 xy", ["AB-1234-XY"]),
        (r"[A-Z]{2}\d{9}[A-Z]{2}", "rr 123456789 br is late", ["RR123456789BR"]),
        ("[A-Z0-9]{8}", "send 5 kg to me", []),
    ],
)
def test_tracking_numbers(with_company, pattern, text, expected):
    assert values(TrackingNumbers(with_company(tracking_pattern=pattern)), text) == expected


@given(
    digits=st.from_regex("[0-9]{9}", fullmatch=True),
    gaps=st.lists(st.sampled_from(["", "", " ", "-"]), min_size=9, max_size=9),
)
def test_any_spacing_gives_the_same_number(tariff, digits, gaps):
    typed = "trk" + "".join(gap + digit for gap, digit in zip(gaps, digits, strict=True))
    assert values(TrackingNumbers(lambda: tariff), f"where is {typed}?") == [f"TRK{digits}"]


PIECES = "0 1 12 31 2027 999999 / . , - x ½ 1/0 kg lb oz cm in half a and two hundred point the of may next week friday to from paris us é İ ſ K"


@given(
    pieces=st.lists(st.sampled_from([*PIECES.split(), " ", " ", " ", " "]), max_size=12), gap=st.sampled_from(["", " "])
)
def test_readers_never_fail_and_read_their_own_values_back(tariff, gazetteer, pieces, gap):
    text = gap.join(pieces)
    for reader in (Weights(lambda: tariff), Sizes(lambda: tariff), DAYS, Places(lambda: tariff, gazetteer)):
        for mention in (*reader.find(text), *reader.guess(text, expected=True)):
            assert 0 <= mention.start < mention.end <= len(text)
            assert mention.value is None or reader.name == "size" or reader.parse(mention.value) == mention.value
