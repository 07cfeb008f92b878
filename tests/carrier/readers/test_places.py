import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "from the U.S. to the UK": "United States, United Kingdom", "München to Firenze": "Germany, Italy",
        "deutschland -> españa": "Germany, Spain", "from Itlay to germny": "Italy, Germany",
        "glasgow to são paulo": "United Kingdom, Brazil", "to London, Ontario": "Canada", "Paris, Texas": "United States",
        "from nice to rome": "France, Italy", "from Reading to Lyon": "United Kingdom, France", "to Valencia": "Spain",
        "NYC to LA": "United States, United States", "us to canada": "United States, Canada", "to 東京": "Japan",
        "our Spanish warehouse": "Spain", "to Sofia in Madrid": "Spain", "to turkey": "Turkey", "in Ohio": "United States",
        "to Dublin": "Ireland", "from Manch to B'ham": "United Kingdom, United Kingdom", "to B’ham": "United Kingdom",
        "to St. Louis": "United States", "Trinidad & Tobago": "Trinidad and Tobago", "Paris. Rome": "France, Italy",
        "Reading, UK": "United Kingdom", "London in March": "United Kingdom, United Kingdom",
    }.items(),
)  # fmt: skip
def test_places(read, text, expected):
    assert ", ".join(read("place", text)).replace("?", "") == expected


@pytest.mark.parametrize(
    "text", ["a nice vase", "some French wine", "can you help us", "a frozen turkey", "I was reading about it"]
)
def test_ordinary_words_and_demonyms_are_tentative(readers, text):
    assert [mention.tentative for mention in readers["place"].find(text)] == [True]


def test_a_clear_name_is_firm_whatever_stands_around_it(read):
    assert read("place", "my friend Paris") == ["France"]
