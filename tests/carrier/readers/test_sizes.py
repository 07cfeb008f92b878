import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "40x30x20cm": "40x30x20 cm", "24 × 18 × 12 inches": "24x18x12 in", '12" x 10" x 8"': "12x10x8 in",
        "forty by thirty by twenty cm": "40x30x20 cm", "1 m x 50 cm x 20,5 cm": "100x50x20.5 cm",
        "60 cm long, 40 wide and 30 high": "60x40x30 cm", "a 30 cm cube": "30x30x30 cm", "10x10x10": "10x10x10 in",
        "5 kg, 40x30x20 cm": "40x30x20 cm", "5 kg, 40x30x20": "40x30x20 cm", "40x30x20 5kg": "40x30x20 cm",
        "L40 x W30 x H20 cm": "40x30x20 cm", "100 120 140 cm": "100x120x140 cm", "40x30x20 in Paris": "40x30x20 in",
        "1m x 40 x 30": "100x40x30 cm", "40 x 30 x 1m": "40x30x100 cm", "2ft x 10 x 8": "24x10x8 in",
        "10 x 8 x 2ft": "10x8x24 in", "2 x 1 x 1 m": "2x1x1 m", "6 x 2 x 1 ft": "6x2x1 ft", "1m x 0.5 x 40": "100x50x40 cm",
        "1.2m x 0.8 x 0.5": "1.2x0.8x0.5 m", "2 x 40x30x20 cm": "None", "1ft 6in x 10in x 8in": "18x10x8 in",
        "1m20 x 40 x 30": "120x40x30 cm", "2' x 10\" x 8\"": "24x10x8 in", "box 2, 40 x 30 cm": "None",
        "40x30 cm": "None", "40x30": "None?", "40x30x20 m": "None", "4000x30x20 cm": "None", "0x30x20 cm": "None",
        "40x30x20x10 cm": "None", "cm": "None?", "sizes 1, 2 and 3": "", "2 x 5 kg": "",
    }.items(),
)  # fmt: skip
def test_sizes(read, text, expected):
    assert ", ".join(read("size", text)) == expected


@pytest.mark.parametrize(
    ("words", "held", "value", "note"),
    [
        ("10x10x10", None, "10x10x10 in", "I took the size to be 10x10x10 in."),
        ("10x10x10", "1x2x3 cm", "10x10x10 cm", "I took the size to be 10x10x10 cm."),
        ("400x300x200", "10x20x30 mm", "400x300x200 mm", "I took the size to be 400x300x200 mm."),
        ("1m x 40 x 30", "1x2x3 in", "100x40x30 cm", "I took the size to be 100x40x30 cm."),
        ("10x10x10 in", "1x2x3 cm", "10x10x10 in", ""),
        ("cm", "40x30x20 in", "40x30x20 cm", ""),
        ("cm", None, None, "I need three sides for a size: the length, the width and the height."),
    ],
)
def test_settling(settle, words, held, value, note):
    mention = settle("size", words, held)
    assert (mention.value, mention.note) == (value, note)
