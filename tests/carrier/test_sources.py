"""Live tracking and prices, and the people who must stay out of them."""

import json
import time
from pathlib import Path
from threading import Barrier

import jsonschema
import psycopg
import pytest
import yaml
from servers import free_port, stand_in

CONTRACT = yaml.safe_load((Path(__file__).parents[2] / "docs" / "carrier-api.yaml").read_text("utf-8"))
SCHEMAS = CONTRACT["components"]["schemas"]
PARCEL, PRICE = SCHEMAS["Shipment"]["examples"][0], SCHEMAS["Price"]["examples"][0]
TRACK, QUOTE = "where is TRK000000042?", "price of 2 kg from Paris to Berlin"
PERSONAL = ("Okonkwo", "okonkwo", "Larkhill", "s3cret")


def conforms(value, name):
    jsonschema.validate(value, CONTRACT | {"$ref": f"#/components/schemas/{name}"})


def says_it_cannot_check(chat, message):
    reply = chat(message)
    return reply.declined and "can't check that right now" in reply.text and is_private(chat, reply)


def is_private(chat, reply):
    stored = chat.desk.records.turns.get(reply.trace).model_dump_json()
    return not any(secret in stored for secret in PERSONAL)


@pytest.fixture
def api(configured, open_chat, monkeypatch):
    """A chat on a carrier's API, which gives `chat.answer`."""

    def answer(request):
        chat.requests.append(request)
        status, body = chat.answer(request) if callable(chat.answer) else chat.answer
        return status, {}, body if isinstance(body, bytes) else json.dumps(body).encode()

    monkeypatch.setenv("TOKEN", "s3cret")
    with stand_in(answer) as url:
        source = f'url = "{url}/v1/"\nseconds = 1\nheaders = {{ Authorization = "Bearer ${{TOKEN}}" }}'
        configured(f"[tracking_api]\n{source}\n[price_api]\n{source}")
        chat = open_chat()
        chat.requests = []
        yield chat


def test_the_contracts_examples_are_answered(api):
    conforms(PARCEL, "Shipment")
    conforms(PRICE, "Price")
    api.answer = 200, PARCEL
    assert all(words in api(TRACK).text for words in ("In Transit", "11 Jan, 14:30", "2.125 lb", "Left a depot"))
    assert (api.requests[0].path, api.requests[0].headers["Authorization"]) == (
        "/v1/shipments/TRK000000042",
        "Bearer s3cret",
    )
    api.answer = 200, PRICE
    assert all(words in api(f"{QUOTE}, 30x20x10 cm").text for words in ("**$33.75**", "Fuel: $3.75"))
    conforms(json.loads(api.requests[-1].body), "Parcel")
    api.answer = 404, {"error": "not_found"}
    assert "can't find a parcel" in api(TRACK).text and "no price" in api(QUOTE).text


def test_a_failure_is_never_a_missing_parcel_or_an_old_price(api):
    api.answer = 200, PRICE
    api(QUOTE)
    failures = [(429, {}), (503, PARCEL), (404, b"<h1>Not found</h1>"), (302, {}), (200, b"Okonkwo"), (200, []), (200, {}), (200, b" " * 2**21)]  # fmt: skip
    for api.answer in [*failures, lambda _: (time.sleep(1.5), (200, PARCEL | PRICE))[1]]:
        assert says_it_cannot_check(api, TRACK) and says_it_cannot_check(api, QUOTE), api.answer
    for change in [{"status": "Left with Okonkwo"}, {"tracking_number": "TRK000000043"}, {"last_update": "Okonkwo"}, {"weight": -1}, {"events": [{}]}, {"origin_city": {"name": "Okonkwo"}}]:  # fmt: skip
        api.answer = 200, PARCEL | change
        assert says_it_cannot_check(api, TRACK), change
    for change in [{"total": "NaN"}, {"total": -5, "lines": []}, {"currency": "EUR"}, {"total": "40.00"}]:
        api.answer = 200, PRICE | change
        assert says_it_cannot_check(api, QUOTE), change
    assert "$" not in api("do you ship from France to Germany?").text


def test_people_stay_out_of_the_chat_and_the_trace(api):
    scans = ["Delivered, signed by T. Okonkwo", "LEFT WITH NEIGHBOUR OKONKWO", "handed to okonkwo", "Left in the porch at 12 Larkhill Road", "Okonkwo took it in", "Received by Paris Okonkwo", "Held at customs: invoice missing"]  # fmt: skip
    events = [{"time": "2027-01-11 10:00", "place": "T. Okonkwo, 12 Larkhill Road, Berlin", "event": e} for e in scans]
    personal = {"recipient": "T. Okonkwo", "signature": "okonkwo.png", "destination_city": "12 Larkhill Road, Berlin"}
    api.answer = 200, PARCEL | personal | {"events": events}
    reply = api(TRACK)
    assert is_private(api, reply) and reply.text.count("10:00, Berlin: ") == len(scans)
    assert "Berlin: With customs" in reply.text and "porch" not in reply.text


def test_five_lookups_run_at_once(api):
    together = Barrier(5)
    api.answer = lambda request: (together.wait(5), (200, PARCEL | {"tracking_number": request.path[-12:]}))[1]
    assert api("track " + ", ".join(f"TRK00000000{n}" for n in range(5))).text.count("In Transit") == 5


def test_a_source_that_is_down_or_lacks_its_secret(configured, open_chat, caplog):
    configured(f'[tracking_api]\nurl = "http://127.0.0.1:{free_port()}"\n[price_api]\nurl = "${{ABSENT}}"')
    assert says_it_cannot_check(open_chat(), TRACK) and says_it_cannot_check(open_chat(), QUOTE)
    assert "ABSENT, which is not set" in caplog.text


@pytest.fixture
def database(postgres, configured, open_chat, monkeypatch):
    monkeypatch.setenv("CARRIER_DATABASE", url := postgres.new_database())

    def run(statement):
        with psycopg.connect(url) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def chat(query="SELECT * FROM parcels WHERE tracking_number = :tracking_number"):
        configured(
            f'[tracking_database]\nurl = "${{CARRIER_DATABASE}}"\nseconds = 1\nquery = """{query}"""\n'
            'events_query = "SELECT * FROM scans WHERE parcel = :tracking_number"'
        )
        return open_chat()

    run("""
        CREATE TABLE parcels AS SELECT 'TRK000000042' tracking_number, 'France' origin_country, 'Spain' destination_country,
            2.500 weight, ARRAY['Express'] services, 'in transit' status, '2027-01-11 19:30Z'::timestamptz last_update,
            '2027-01-13'::date estimated_delivery, 'T. Okonkwo' recipient;
        CREATE TABLE scans AS SELECT 'TRK000000042' parcel, '2027-01-11 14:30'::timestamp "time", 'Lyon' place, 'Signed by Okonkwo' "event"
    """)
    return run, chat


@pytest.mark.servers
def test_a_changed_row_shows_in_the_next_reply(database, postgres):
    run, chat = database[0], database[1]()
    reply = chat(TRACK)
    assert (
        "**In Transit**" in reply.text
        and "Last update: 11 Jan, 14:30" in reply.text
        and "Lyon" in reply.text
        and is_private(chat, reply)
    )
    run("UPDATE parcels SET status = 'Delivered'")
    assert "**Delivered**" in chat(TRACK).text and "can't find a parcel" in chat("track TRK123456789").text
    postgres.stop()
    try:
        assert says_it_cannot_check(chat, TRACK)
    finally:
        postgres.start()
    assert "**Delivered**" in chat(TRACK).text


@pytest.mark.servers
@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM parcels WHERE tracking_number = :tracking_number RETURNING *",
        "SELECT * FROM parcels, pg_sleep(30) WHERE tracking_number = :tracking_number",
        "SELECT * FROM parcels, generate_series(1, 2) WHERE tracking_number = :tracking_number",
        "SELECT CAST(recipient AS int) FROM parcels WHERE tracking_number = :tracking_number",
        "SELECT * FROM absent WHERE tracking_number = :tracking_number",
    ],
)
def test_a_query_that_writes_stalls_or_errs_is_a_failure(database, query):
    run, chat = database
    assert says_it_cannot_check(chat(query), TRACK) and run("SELECT count(*) FROM parcels") == [(1,)]
