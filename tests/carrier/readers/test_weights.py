import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "2.5kg": "2.5 kg", "is 8,5 Kilos.": "8.5 kg", "1,200 g": "1200 g", "1.200 g": "1200 g", "1 250 g": "1250 g",
        "1’250 g": "1250 g", ".5 lb": "0.5 lb", "0.250 kg": "0.25 kg", "2 lb 4 oz": "2.25 lb", "2lb4": "2.25 lb",
        "two and a half kilos": "2.5 kg", "half a kilo": "0.5 kg", "1 1/2 lbs": "1.5 lb", "1-1/2 lbs": "1.5 lb",
        "2½ kg": "2.5 kg", "3/4 lb": "0.75 lb", "a hundred and fifty grams": "150 g", "2 stone": "2 st",
        "one point five kg": "1.5 kg", "5 kg or 7 kg": "5 kg, 7 kg", "box,3kg": "3 kg", "2 kilo 500": "2.5 kg",
        "2kg500": "2.5 kg", "2kg5": "2.5 kg", "2 kg 500 g": "2.5 kg", "2 kg plus 500 g": "2 kg, 500 g", "1st 4lb": "18 lb",
        "2 pounds 4 ounces": "2.25 lb", "fourty kg": "40 kg", "two-hundred grams": "200 g", "2 kilos and a half": "2.5 kg",
        "40 x 30 x 20 500g": "40 lb?, 30 lb?, 20 lb?, 500 g", "half a dozen kilos": "6 kg", "1,250.5 g": "1250.5 g",
        # tentative
        "a 12-pound box": "12 lb?", "twenty-five pounds": "25 lb?", "three quarters of a pound": "0.75 lb?",
        "worth 50 pounds": "50 lb?", "under 20 pounds": "20 lb?", "a 5G phone": "5 g?", "a kilo and a half": "1.5 kg?",
        "17": "17 lb?", "about twelve I think": "12 lb?", "£20 for 3 shirts": "3 lb?", "5 gifts": "5 lb?", "kilos": "None?",
        # unreadable
        "0 kg": "None", "it's -5 kg": "None", "1.2.3 kg": "None", "1,250 kg": "None", "1.250 lb": "None", "2-3 kg": "None",
        "2 to 3 kg": "None", "two or three kilos": "None", "between 2 and 3 kg": "None", "500g-1kg": "None",
        "$40": "", "15%": "", "at 10:30": "",
    }.items(),
)  # fmt: skip
def test_weights(read, text, expected):
    assert ", ".join(read("weight", text)) == expected


@pytest.mark.parametrize(
    ("words", "held", "value", "note"),
    [
        ("9", None, "9 lb", "I took 9 to mean 9 lb."),
        ("nine", "4 kg", "9 kg", "I took nine to mean 9 kg."),
        ("9 lb", "4 kg", "9 lb", ""),
        ("kilos", "4 lb", "4 kg", ""),
        ("kilos", None, None, "I need a number as well as the unit of weight."),
        ("1,250", "900 g", "1250 g", "I took 1,250 to mean 1250 g."),
        ("1,250 kg", None, None, "Does 1,250 kg mean 1.25 kg or 1250 kg?"),
        ("2-3 kg", "4 kg", None, "Which weight should I use, 2 kg or 3 kg?"),
        ("-5", "4 kg", None, "A weight must be a number above zero."),
    ],
)
def test_settling(settle, words, held, value, note):
    mention = settle("weight", words, held)
    assert (mention.value, mention.note) == (value, note)


@pytest.mark.parametrize(
    ("value", "other", "sign", "expected"),
    [("2 kg", "500 g", 1, "2.5 kg"), ("2 lb", "4 oz", -1, "1.75 lb"), ("1 st", "1 lb", 1, "15 lb"), ("2 kg", "2000 g", -1, None)],
)  # fmt: skip
def test_sums(readers, value, other, sign, expected):
    assert readers["weight"].add(value, other, sign) == expected


@pytest.mark.parametrize("value", ["1.125 lb", "2 st", "0.5 t"])
def test_a_value_of_our_own_is_read_back(readers, value):
    assert readers["weight"].parse(value) == value
