import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "EXPRESS": {"Express"},
        "exprses": {"Express"},
        "pick-up and door delivery": {"Pick from home", "Drop in home"},
        "an empress": set(),
        "all the extras": set(),
    }.items(),
)
def test_services(read, text, expected):
    assert set(read("service", text)) == expected
