"""Each role's job, in Chromium."""

import re

import pytest
from browsing import new_page, picture, press, row, say, send, sign_in, turn_to, visit
from playwright.sync_api import expect
from servers import stand_in

pytestmark = pytest.mark.browser
MARKUP = "![x](/x.png) <img src=/y.png> **b** [a](http://elsewhere.example) $1 and $2 :red[c]"


def has_live_markup(page):
    return page.locator("img[src*='.png'], a[href*='elsewhere'], .katex").count()


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.get_by_role("button", name=re.compile(f"^Remove {re.escape(name)}"))).to_be_visible()
    page.wait_for_load_state("networkidle")
    press(page, "Upload and ingest")


def test_support_staff_take_over_and_hand_back(browser, serve):
    statuses = [500, 200]
    with stand_in(lambda _: (statuses.pop(0), {}, b"")) as webhook:
        address = serve(PARCELDESK_WEBHOOK=webhook).address
        staff, customer = sign_in(browser, address), visit(browser, address)
        for message in ("track TRK123456789", MARKUP, "I want to talk to a person", "it's pat@customer.example"):
            say(customer, message)
        expect(row(staff, "pat@customer.example")).to_contain_text("Webhook failed")
        picture(staff, "inbox")
        press(staff, "View")
        expect(staff.get_by_role("log")).to_contain_text(MARKUP)
        expect(staff.locator(".pd-card")).to_have_count(2)
        expect(staff.get_by_text("Webhook: failed with status 500")).to_be_visible()
        press(staff, "Send the webhook again")
        expect(staff.get_by_text("Webhook: delivered")).to_be_visible()

    customer.get_by_role("textbox").fill("half a sent")
    staff.get_by_label("Your reply").fill(f"I'll ring the depot. {MARKUP}")
    press(staff, "Send")
    expect(customer.locator(".pd-staff")).to_contain_text(f"I'll ring the depot. {MARKUP}")
    expect(customer.get_by_role("textbox")).to_have_value("half a sent")
    staff.get_by_label("Your reply").fill("They have it")
    send(customer, "thanks, and where is TRK123456789 now?")
    expect(staff.get_by_role("log")).to_contain_text("and where is")
    expect(staff.get_by_label("Your reply")).to_have_value("They have it")
    expect(customer.locator(".pd-card")).to_have_count(1)
    picture(staff, "ticket")
    picture(customer, "taken-over")
    assert not has_live_markup(staff) and not has_live_markup(customer)

    press(customer, "Back to the assistant")
    expect(customer.get_by_text("automated assistant again")).to_be_visible()
    customer.get_by_role("button", name="New conversation").click()
    expect(customer.get_by_text("These messages stay")).to_be_visible()
    press(staff, "Close the ticket")
    expect(customer.get_by_text("has closed ticket")).to_be_visible()
    expect(customer.locator(".pd-staff").last).to_contain_text("They have it")
    expect(staff.get_by_role("heading", name="Inbox: 0 open")).to_be_visible()
    expect(say(customer, "track TRK123456789")).to_contain_text("In Transit")
    turn_to(staff, "Overview")
    expect(staff.locator(".vega-embed")).to_have_count(4)
    expect(staff.get_by_test_id("stMetric").first).to_contain_text("6")
    picture(staff, "overview")
    assert staff.hosts == {"127.0.0.1"}


def test_an_editor_closes_a_gap_and_manages_documents(browser, serve, settings):
    served = serve()
    for question in ("Do you sponsor football clubs?", "Would you sponsor our football club?"):
        served.say(question)
    reply = served.say(MARKUP)
    served.post("/api/feedback", json={"thread": reply["thread"], "trace": reply["trace"], "rating": "down"})
    page = sign_in(browser, served.address, "Content gaps")
    expect(row(page, "").first).to_contain_text("asked 2 times")
    expect(row(page, "thumbs down")).to_contain_text(MARKUP)
    picture(page, "gaps")
    assert not has_live_markup(page)
    press(page, "Answer")
    page.get_by_label("The answer").fill("We sponsor ten youth football clubs a year. Apply by 1 March.")
    picture(page, "gap")
    press(page, "Save and ingest")
    expect(page.locator(".pd-report")).to_contain_text("Gap closed")
    expect(row(page, "football")).to_have_count(0)
    assert "1 March" in served.say("Do you sponsor football clubs?")["text"]

    turn_to(page, "Knowledge")
    upload(page, "tips.md", f"# Tipping drivers\n\nOur drivers may accept tips of up to $7. {MARKUP}")
    expect(page.locator(".pd-report")).to_contain_text("tips.md")
    expect(row(page, "tips.md")).to_contain_text("In use")
    page.get_by_label("Try a question").fill("Can I tip the driver?")
    press(page, "Ask")
    expect(page.locator(".pd-passages")).to_contain_text("tips of up to $7")
    picture(page, "knowledge")
    assert not has_live_markup(page)
    upload(page, "broken.pdf", "not a PDF")
    expect(page.locator(".pd-report")).to_contain_text("broken.pdf was not saved: it can't be read")
    row(page, "tips.md").get_by_role("button").click()
    press(page, "Yes, remove it")
    expect(page.locator(".pd-report")).to_contain_text("1 removed")
    assert "$7" not in served.say("Can I tip the driver?")["text"]

    (settings.company / "docs" / "new.md").write_text("# Pens\n\nEvery counter has a pen.")
    page.reload()
    expect(row(page, "new.md")).to_contain_text("It answers after the next ingest")
    press(page, "Ingest again")
    expect(row(page, "new.md")).to_contain_text("In use")


def test_a_developer_follows_a_thumbs_down(browser, serve, settings, run):
    served = serve()
    customer = visit(browser, served.address)
    for message in ("Can I pay with Visa?", "price of 9 lb from lyon to milan"):
        say(customer, message)
    expect(customer.get_by_role("radio", name="Thumbs down")).to_have_count(2)
    customer.get_by_role("radio", name="Thumbs down").last.click()
    picture(customer, "chat")
    page = sign_in(browser, served.address, "Traces")
    expect(row(page, "")).to_have_count(2)
    picture(page, "traces")
    page.get_by_text("Thumbs down", exact=True).click()
    expect(row(page, "")).to_have_count(1)
    press(page, "View")
    expect(page.locator(".pd-stage", has_text="accepted")).to_contain_text("origin 'France' from 'lyon'")
    expect(page.locator("svg .node")).to_have_count(6)
    expect(page.locator(".pd-track")).to_have_count(5)
    press(page, "Replay")
    expect(page.get_by_text("No difference")).to_be_visible()

    routes = settings.company / "routes.csv"
    routes.write_text(re.sub(r"(?m)^France,Italy,.*\n", "", routes.read_text()))
    assert run("ingest").returncode == 0
    press(page, "Replay")
    expect(page.locator(".pd-difference .pd-problem").first).to_contain_text("$45.00")
    picture(page, "trace")
    page.get_by_label("Text that the answer must contain").fill("$45.00")
    press(page, "Save as a check")
    expect(page.locator(".pd-report")).to_contain_text("saved-checks.csv")
    assert "0 of 1 passed" in run("check", str(settings.company / "saved-checks.csv")).stdout


def test_a_customer_deletes_every_conversation(browser, serve, run):
    page = visit(browser, serve().address)
    say(page, "Do you sponsor football clubs?")
    press(page, "New conversation")
    expect(page.locator(".pd-turn")).to_have_count(0)
    say(page, "I want to talk to a person")
    page.get_by_role("button", name="Delete my conversation").first.click()
    picture(page, "delete")
    press(page, "Delete")
    expect(page.get_by_role("heading", name="How can we help?")).to_be_visible()
    assert run("trace", "--json").stdout == "[]\n" and "No ticket" in run("tickets").stdout
    assert "football" not in run("gaps").stdout


def test_the_first_starts_link_signs_in_until_the_secret_is_replaced(browser, serve, run):
    served = serve(PARCELDESK_STAFF_SECRET="")
    (link,) = re.findall(r"http\S+secret=\S+", served.log.read_text())
    page = new_page(browser)
    assert page.goto(f"{served.address}/traces").status == 403
    picture(page, "sign-in")
    page.goto(link)
    turn_to(page, "Knowledge")
    assert "secret" not in page.url and "secret=" not in serve(PARCELDESK_STAFF_SECRET="").log.read_text()
    run("staff", "--new")
    press(page, "Ingest again")
    expect(page.get_by_role("heading", name="How can we help?")).to_be_visible()
    assert page.goto(link).status == 403


def test_only_the_listed_sites_can_embed_the_chat(browser, serve):
    def shop(_):
        return 200, {"Content-Type": "text/html"}, f'<h1>Shop</h1><script src="{address}/embed.js"></script>'.encode()

    with stand_in(shop) as listed, stand_in(shop) as other:
        listed = listed.replace("127.0.0.1", "localhost")  # another site, as cookies see it
        address, page = serve(PARCELDESK_EMBED_ORIGINS=listed).address, new_page(browser)
        for _ in range(2):
            page.goto(listed)
            press(page, "Chat with us")
            frame = page.frame_locator("iframe")
            expect(frame.locator(".pd-turn, .pd-welcome").first).to_be_visible()
            say(frame, "track TRK123456789")
        expect(frame.locator(".pd-card")).to_have_count(2)
        picture(page, "embedded")
        page.goto(other)
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            press(page, "Chat with us")
