"""A parcel that has gone wrong, through whole conversations."""

import json

import pytest

OVERDUE, CHARGED, WAITING, ON_THE_VAN = "TRK197538642", "TRK709352816", "TRK582046173", "TRK533820837"
IN_THE_PORCH, SIGNED_FOR, LOST = "TRK673120489", "TRK928461730", "TRK450973268"


def buttons(reply):
    return [choice["id"] for choice in reply.choices]


@pytest.mark.parametrize(
    ("message", "need"),
    [
        ("my order was sent astray to California and has sat there 9 days, I paid $30 for this", "where_is"),
        ("The app claims it was delivered at 2pm but there's nothing at my door", "not_received"),
        ("came home to a sorry we missed you card", "missed_delivery"),
        ("I've moved house, please redirect my parcel to my office", "change_delivery"),
        ("the box turned up crushed and the lamp is in bits", "claim"),
        ("my parcel is held at customs and you want 48 dollars off me", "charges"),
    ],
)
def test_it_acknowledges_asks_for_the_number_and_remembers_why(chat, message, need):
    reply = chat(message)
    assert (reply.needs[0], reply.asks, reply.calls, reply.sources) == (need, ["tracking_number"], [], [])
    assert not reply.text.startswith("What's the tracking number")
    reply = chat(f"here you go, {IN_THE_PORCH}")
    assert reply.needs[0] == need and reply.calls[0]["arguments"] == {"tracking_number": IN_THE_PORCH}


@pytest.mark.parametrize(
    ("number", "facts", "topic", "offered"),
    [
        (OVERDUE, ["**overdue**"], "overdue", ["investigate", "person"]),
        (CHARGED, ["$48.60"], "customs", ["person"]),
        (WAITING, ["Berlin depot"], "ready_to_collect", ["person"]),
        (ON_THE_VAN, ["12:10 and 13:10"], "out_for_delivery", []),
        (LOST, [], "lost", ["claim", "person"]),
    ],
)
def test_the_situation_chooses_the_facts_the_advice_and_the_buttons(chat, tariff, number, facts, topic, offered):
    reply = chat(number)
    assert all(words in reply.text for words in [*facts, tariff.advice[topic]["en"]])
    assert buttons(reply) == offered and not reply.sources


def test_without_advice_its_own_wording_states_no_policy(settings, configured, open_chat):
    (settings.company / "advice.csv").unlink()
    configured()
    assert "can't go on until customs release it" in open_chat()(CHARGED).text


@pytest.mark.parametrize(
    ("number", "follow_up", "words"),
    [
        (ON_THE_VAN, "what time?", "12:10 and 13:10"),
        ("TRK123456789", "what time?", "no time of day"),
        ("TRK123456789", "when will it get to Toronto?", "13 January"),
        (CHARGED, "what does that mean?", "can't go on until they release it"),
        (CHARGED, "why do I have to pay?", "duties, taxes and fees"),
        (OVERDUE, "so what now?", "Shall I ask our team to investigate"),
        (IN_THE_PORCH, "I've looked, it's not there", "Shall I ask our team to investigate"),
    ],
)
def test_the_parcel_stays_in_focus(chat, number, follow_up, words):
    reply = chat(number, follow_up)
    assert words in reply.text and number in reply.text and not (reply.asks or reply.sources)


def test_the_focus_outlasts_a_question_but_not_another_parcel(chat):
    assert chat(WAITING, "Can I pay with Visa?").sources
    assert WAITING in chat("where is my parcel now?").text
    assert chat("I have a different parcel too, where is that one?").asks == ["tracking_number"]


def test_advice_that_has_not_helped_is_not_repeated(chat):
    assert "look around the entrances" in chat(f"{IN_THE_PORCH} says delivered but I haven't got it").text
    reply = chat("I checked everywhere already and it is not here")
    assert "look around" not in reply.text and "investigate" in buttons(reply)


def test_a_late_parcel_that_is_marked_delivered_is_one_not_received(chat):
    assert "look around the entrances" in chat("my parcel still hasn't come, it's a week late", IN_THE_PORCH).text


@pytest.mark.parametrize("other", ["1Z999AA10123456784", "TRK57808364", "and what about JD014600006281234567?"])
def test_another_number_never_shows_the_first_parcel(chat, other):
    reply = chat("TRK578083643", other)
    assert (reply.calls, reply.asks) == ([], ["tracking_number"])
    assert "Delivered" not in reply.text and "TRK followed by 9 digits" in reply.text


def test_numbers_on_several_lines_or_inside_a_barcode(chat):
    numbers = ["TRK123456789", "TRK963852741", "TRK635311294"]
    assert [call["arguments"]["tracking_number"] for call in chat("\n".join(numbers)).calls] == numbers
    assert chat.arguments("42010001TRK1234567890015") == {"tracking_number": "TRK123456789"}


def test_cancel_that_never_sounds_like_a_cancelled_shipment(chat):
    text = chat("track TRK123456789", "cancel that").text
    assert "haven't changed anything" in text and not any(word in text for word in ("dropped", "cancelled"))


def test_with_no_number_it_says_who_has_one_and_offers_a_person(chat):
    reply = chat("my parcel is late", "I don't have a tracking number")
    assert "The sender" in reply.text and "fine" not in reply.text and "person" in buttons(reply)


@pytest.mark.parametrize("consent", ["yes please", "Talk to a person"])
def test_a_complaint_is_filed_with_its_words_on_a_yes(chat, consent):
    words = "Your driver swore at my mother and drove over the lawn. Disgusting behaviour."
    reply = chat(words)
    assert reply.text.startswith("I'm sorry") and "person" in buttons(reply) and not (reply.filed or reply.handoff)
    reply = chat(consent)
    assert reply.filed == {"kind": "complaint", "reference": reply.handoff, "tracking_number": None}
    assert [filing.words for filing in chat.desk.records.filings.of(reply.handoff)] == [words]


def test_nothing_is_filed_on_a_no_or_on_a_later_yes(chat):
    assert not chat("worst courier ever, your staff are so rude", "no thanks").filed
    assert not chat("yes").filed


def test_a_claim_is_confirmed_and_filed_once(chat):
    assert not chat(LOST, "Open a claim").filed
    reply = chat("yes")
    assert (reply.filed["kind"], reply.filed["tracking_number"]) == ("claim", LOST)
    assert not chat("I want to claim for it", "yes").filed
    assert len(chat.desk.records.filings.of(reply.handoff)) == 1


@pytest.mark.parametrize(
    ("message", "parcels", "contact"),
    [
        ("I want to talk to a person about parcel TRK635311294", "TRK635311294", ""),
        (f"{LOST} and {OVERDUE} are both late. Get a human to ring me on 07700 900123", f"{LOST}, {OVERDUE}", "07700 900123"),
        ("how much is 3 kg to Berlin? actually let me speak to someone, I'm jo@mail.example", "", "jo@mail.example"),
    ],
)  # fmt: skip
def test_asking_for_a_person_opens_a_ticket_whatever_else_is_said(chat, message, parcels, contact):
    ticket = chat.desk.records.tickets.get(chat(message).handoff)
    assert (ticket.parcels, ticket.contact) == (parcels, contact)


@pytest.mark.parametrize(
    ("message", "contact"),
    [
        ("my order number is 4471209938", ""),
        ("it was posted on 04.01.2027", ""),
        ("I already wrote to support@demolivery.example", ""),
        ("+1 (415) 555-0132", "+1 (415) 555-0132"),
        ("you can get me on 06 12 34 56 78 after five", "06 12 34 56 78"),
    ],
)
def test_only_their_own_contact_is_stored(chat, message, contact):
    ticket = chat("let me talk to a human").handoff
    chat(message)
    assert chat.desk.records.tickets.get(ticket).contact == contact


def test_a_scan_shows_its_kind_and_none_of_its_words(settings, configured, open_chat):
    scans = [
        "Not delivered: recipient in hospital until March",
        "Collection PIN 4471 sent",
        "Ready to collect from Patel News",
    ]
    rows = "".join(f'{WAITING},2027-01-11 1{n}:00,"Flat 2, Berlin","{scan}"\n' for n, scan in enumerate(scans))
    shipments = (settings.company / "shipments.csv").read_text("utf-8").replace("Berlin depot", "")
    configured(events=f"tracking_number,time,place,event\n{rows}", shipments=shipments)
    chat = open_chat()
    reply = chat(WAITING)
    assert all(
        words in reply.text for words in ("Berlin: Ready to collect", "Berlin: Delivery attempted", "Patel News")
    )
    stored = json.dumps(dict(chat.desk.records.turns.get(reply.trace)))
    assert not any(words in stored for words in ("hospital", "PIN", "Flat 2", '"10115"'))


@pytest.mark.parametrize(("number", "postcode", "words"), [(IN_THE_PORCH, "90026", "porch"), (SIGNED_FOR, "m45dl", "J. Okafor")])  # fmt: skip
def test_the_postcode_adds_where_it_was_left_and_who_took_it(open_chat, number, postcode, words):
    chat = open_chat()
    reply = chat(number, "who signed for it?")
    assert reply.asks == ["destination_postcode"] and words not in reply.text
    assert words not in (text := chat("10001").text) and "doesn't match" in text
    assert words in (text := chat(postcode).text) and "mat" not in text.split()


def test_postcodes_cannot_be_tried_in_bulk(open_chat):
    chat = open_chat()
    for guess in range(10001, 10006):
        chat.thread = str(guess)
        assert "doesn't match" in chat(IN_THE_PORCH, "where was it left?", str(guess)).text
    assert "porch" not in (text := chat("90026").text) and "only a person" in text


def test_ingest_proposes_a_situation_for_each_plain_status(settings, run):
    path = settings.company / "statuses.csv"
    rows = [line.rsplit(",", 1) for line in path.read_text("utf-8").splitlines()]
    path.write_text("\n".join(status for status, _ in rows), "utf-8")
    printed = run("ingest").stdout
    assert all(f"proposed {status.split(',')[0]}: {situation}" in printed for status, situation in rows[1:])


def test_a_contact_is_no_yes_to_a_complaint(chat):
    assert not chat("let me talk to a human", "your service is a disgrace", "my email is jo@mail.example").filed


def test_one_parcels_claim_is_not_the_next_ones(chat):
    chat(LOST, "Open a claim", "yes", "price from Lyon to Milan?", "never mind, forget it")
    reply = chat("TRK578083643 arrived smashed")
    assert "claim" in buttons(reply) and "already" not in reply.text


def test_a_filing_keeps_the_first_words_past_a_mistyped_number(chat):
    words = "the lamp in my parcel arrived smashed"
    reply = chat(words, "TRK578083640", "sorry, TRK578083643", "yes")
    assert [(f.tracking_number, f.words) for f in chat.desk.records.filings.of(reply.handoff)] == [
        ("TRK578083643", words)
    ]


def test_one_parcels_postcode_is_not_tried_on_the_next(open_chat):
    reply = open_chat()(SIGNED_FOR, "who signed for it?", "M4 5DL", IN_THE_PORCH)
    assert ([call["tool"] for call in reply.calls], reply.asks) == (["track_package"], [])


def test_a_postcode_for_an_undelivered_parcel_proves_nothing(chat):
    reply = chat("TRK316894527", "the postcode is 28004")
    assert "matches" not in reply.text and "person" in buttons(reply)


def test_asking_the_same_again_brings_the_offer_of_a_person(chat):
    assert chat(CHARGED, "why do I have to pay?", "but how do I pay the charges?", "yes").handoff
