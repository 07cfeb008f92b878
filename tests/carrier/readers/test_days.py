from datetime import datetime

import pytest

DAYS = {
    "today": "01-12", "tmrw": "01-13", "the day after tomorrow": "01-14", "Friday": "01-15", "monday": "01-18",
    "next Monday": "01-18", "Thursday next week": "01-21", "next week on Thursday": "01-21", "in three days": "01-15",
    "a week from today": "01-19", "3 Feb": "02-03", "March the first": "03-01", "Friday 22nd January 2027": "01-22",
    "2027-02-01": "02-01", "21.01.2027": "01-21", "in 3 working days": "01-15", "in 4 business days": "01-19",
    "end of the month": "01-31", "the end of next month": "02-28", "end of the week": "01-15", "end of March": "03-31",
    "the end of next week": "01-22", "two weeks on Friday": "01-29", "Friday week": "01-22", "a week on Friday": "01-22",
    "a week tomorrow": "01-20", "tomorrow week": "01-20", "Friday fortnight": "01-29", "in a fortnight": "01-26",
    "Friday in two weeks": "01-29", "Friday after next": "01-29", "Friday the week after next": "01-29",
    "the day before Friday": "01-14", "3 days after Monday": "01-21", "the Monday after the 20th": "01-25",
    "first Monday of March": "03-01", "the last Friday of the month": "01-29", "the last working day of January": "01-29",
    "the 5th of next month": "02-05", "this weekend": "01-16", "next weekend": "01-23", "after the weekend": "01-18",
    "after Friday": "01-16", "in a couple of days": "01-14", "in two weeks’ time": "01-26", "in a week and 2 days": "01-21",
    "in 2 months": "03-12", "two days from now": "01-14", "in 48 hours": "01-14", "in 2 hours": "01-12",
    "Thursday at 2pm": "01-14", "Thursday at 3pm": "01-14", "Thursday morning": "01-14", "tomorrow at 9": "01-13",
    "tomorrow morning at 6": "01-13", "Thursday before 6pm": "01-14", "this afternoon": "01-12", "at 9am": "01-13",
    "first thing tomorrow": "01-13", "Friday 10:30": "01-15", "at 2.30pm": "01-12",
}  # fmt: skip
PAST_CUTOFF = {
    "Thursday at 6pm": "01-15", "6pm tomorrow": "01-14", "tonight": "01-13", "Friday evening": "01-16", "at 6pm": "01-13",
    "this evening": "01-13", "tomorrow night": "01-14", "18:30 on Friday": "01-16", "Friday after 3pm": "01-16",
    "Friday at 5": "01-16", "tonight at 8": "01-13", "20 January, 4.30 p.m": "01-21", "Friday at half past three": "01-16",
    "Friday afternoon at 4 o’clock": "01-16", "Friday in the evening": "01-16", "the evening of the 20th": "01-21",
    "Friday week at 6pm": "01-23", "in 6 hours": "01-13", "Friday around 5": "01-16", "Friday 5-6pm": "01-16",
}  # fmt: skip
NO_DAY = {
    "has passed": ["yesterday", "last Friday", "10 January", "3 days ago", "Friday last week", "the day before yesterday", "1 May 2020", "last weekend"],
    "exactly": ["next month", "in March", "next week", "early next week", "the week after next", "mid-March", "in 2-3 days", "in a few days", "in a week and a half", "20-22 January", "two days after Christmas", "Easter Monday", "a Friday in March", "the week of 20 January", "next year", "last March", "a few days ago"],
    "calendar": ["31 February", "2027-13-01", "the fifth Monday of February"],
    "Thursday 21 January 2027": ["Friday 21 January"],
}  # fmt: skip


def whole(readers, words):
    """The one mention, which must cover all of the words."""
    (mention,) = readers["day"].find(f"send it {words}, please")
    assert (mention.start, mention.end) == (8, 8 + len(words))
    return mention


@pytest.mark.parametrize(("words", "expected"), DAYS.items())
def test_days(readers, words, expected):
    mention = whole(readers, words)
    assert (mention.value, mention.note, mention.tentative) == (f"2027-{expected}", "", False)


@pytest.mark.parametrize(("words", "expected"), PAST_CUTOFF.items())
def test_a_time_past_the_cutoff_is_the_next_day(readers, words, expected):
    mention = whole(readers, words)
    assert mention.value == f"2027-{expected}"
    assert "15:00 cutoff" in mention.note


@pytest.mark.parametrize(("words", "reason"), [(words, reason) for reason in NO_DAY for words in NO_DAY[reason]])
def test_words_that_give_no_day_say_why(readers, words, reason):
    mention = whole(readers, words)
    assert mention.value is None
    assert reason in mention.note


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "on the 20th": "01-20?", "on the 5th": "02-05?", "on 1/20": "01-20?", "on 02/01": "02-01?", "on 20.01": "01-20?",
        "I can't come before Saturday": "01-16", "will it arrive by Friday": "01-15", "on the 3rd floor": "02-03?",
        "I sat down": "01-16?", "Monday or Friday": "01-18 01-15", "tomorrow at 5 kg": "01-13", "1/2 kg": "",
        "I may send it": "", "right now": "01-12?", "good evening": "", "open 24/7": "", "weighs in at 9": "", "good morning, Friday please": "01-15",
        "good evening, Friday please": "01-15", "work on Friday": "01-15", "2 days on Friday": "01-15",
    }.items(),
)  # fmt: skip
def test_days_among_other_words(read, text, expected):
    assert read("day", text) == [f"2027-{day}" for day in expected.split()]


def test_the_days_of_the_old_year_have_passed(read, readers_with):
    assert read("day", "30 December", readers_with(now=datetime(2027, 1, 2))) == ["None"]


def test_a_day_is_shown_in_full(readers):
    assert readers["day"].show("2027-01-15") == "Friday 15 January 2027"
