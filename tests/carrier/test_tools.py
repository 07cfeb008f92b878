"""The five tools, through whole turns."""

import pytest

from parceldesk.ingest.loader import Loader


@pytest.mark.parametrize(
    ("message", "tool", "phrases"),
    [
        ("track TRK123456789", "track_package", ["**In Transit**", "New York, United States to Toronto, Canada", "15.5 lb", "Pick from home and Express", "New York: Left a depot", "Wednesday 13 January 2027"]),
        ("track TRK000000000", "track_package", ["can't find a parcel with the number TRK000000000"]),
        ("price of 10 lb, France to Germany, express", "quote_shipping", ["**$106.00**", "10 lb at $5.00 per lb: $50.00", "Express: $56.00"]),
        ("price of 10 lb, France to Germany", "quote_shipping", ["**$50.00**", "Drop in home +$28.00"]),
        ("price of 4 lb, 24x18x12 in, France to Germany", "quote_shipping", ["$186.47", "billed by volume"]),
        ("price of 70 kg, France to Germany", "quote_shipping", ["our limit is 150 lb"]),
        ("price of 1 lb, Italy to Mexico", "quote_shipping", ["No, we don't ship from Italy to Mexico", "From Italy we ship to"]),
        ("price of 1 lb, Italy to Japan, express", "quote_shipping", ["don't offer Express", "Pick from home or Drop in home"]),
        ("how long would USA to Canada take if I post tomorrow", "estimate_delivery", ["**Friday 29 January 2027**", "leaves on Monday 25 January"]),
        ("is Mexico to Canada a route you run?", "get_route", ["Yes, we ship", "Wednesday and Friday", "Express +$66.00", "Cancún", "Toronto"]),
        ("list all destinations from Japan", "get_route", ["From Japan we ship to:", "**Italy**: Leaves on Tuesday"]),
        ("do you deliver to Peru at all", "get_route", ["No, we don't ship to Peru"]),
        ("what add-ons do you sell", "list_services", ["**Express**", "**Pick from home**", "**Drop in home**"]),
    ],
)  # fmt: skip
def test_replies(chat, message, tool, phrases):
    reply = chat(message)
    assert [call["tool"] for call in reply.calls] == [tool]
    assert [phrase for phrase in phrases if phrase not in reply.text] == []


def edit(settings, file, old, new):
    path = settings.company / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert not Loader(settings).ingest_tables().refused


def test_only_an_unfinished_parcel_is_overdue(settings, open_chat):
    chat = open_chat()
    assert "overdue" not in chat("track TRK123456789").text
    edit(settings, "shipments.csv", "14:30,2027-01-13", "14:30,2027-01-11")
    assert "**overdue**" in chat("track TRK123456789").text
    assert "overdue" not in chat("track TRK578083643").text


def test_an_ingest_shows_in_the_next_reply(settings, open_chat):
    chat = open_chat()
    assert "$50.00" in chat("price of 10 lb, France to Germany").text
    edit(settings, "routes.csv", "France,Germany,5.00", "France,Germany,7.00")
    assert "$70.00" in chat("price of 10 lb, France to Germany").text


def test_data_stays_text(settings, open_chat):
    edit(settings, "shipments.csv", "Canada,Toronto", "Canada,![x](http://example.test/x) <b>*left*</b>")
    assert r"!\[x\](http://example.test/x) \<b\>\*left\*\</b\>" in open_chat()("track TRK123456789").text
