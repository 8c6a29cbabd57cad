import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.system import eventually

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    with browser.new_context() as context:
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        page = context.new_page()
        page.goto(server.url)
        yield page
        assert errors == []


def test_a_reader_opens_a_citation_and_reads_and_the_interests_follow(page, server):
    # The sample has more stories than a page has cards.
    server.http.put(pin := "/v1/editorial/pins/sample-battery-1")
    page.reload()
    card = page.locator(".card", has_text="Voltara")
    expect(card).to_be_visible()
    server.http.delete(pin)
    card.get_by_label("Source 1").first.click()
    expect(card.locator("blockquote")).to_contain_text("Voltara")
    card.get_by_text("Read this article").click()
    expect(page.locator("dialog")).to_contain_text("Related coverage")
    page.keyboard.press("Escape")
    expect(page.locator("#interests")).to_contain_text("Voltara")


def follow(page, subject):
    page.get_by_label("A subject to follow").fill(subject)
    page.keyboard.press("Enter")
    first = page.locator(".card").first
    expect(first).to_contain_text(f"You follow “{subject}”")
    return first


def test_following_and_muting_change_the_feed(page):
    follow(page, "vaccines").get_by_text("Timeline").click()
    expect(page.locator(".timeline")).to_contain_text("82 percent")
    page.get_by_label("A subject to mute").fill("health")
    page.keyboard.press("Enter")
    expect(page.locator("#feed")).not_to_contain_text("marsh fever")


def test_markup_stays_text_and_a_correction_updates_the_open_page(page, server):
    title = "<img src=x onerror=alert(1)> Violinist wins music prize"
    server.publish({"id": "markup", "title": title, "url": "javascript:alert(1)"})
    card = follow(page, "violinist")
    expect(card).to_contain_text(title)
    assert page.locator(".card img").count() == 0
    server.settle()
    server.publish({"id": "markup", "title": "Violinist wins second prize"})
    expect(card).to_contain_text("Violinist wins second prize")
    assert server.article("markup")["url"] is None


def test_an_editor_audits_and_retracts_and_the_card_vanishes_from_an_open_page(page, server):
    server.publish(
        {"id": "chess", "title": "Chess champion resigns", "body": "The chess champion has resigned."}
    )
    link = follow(page, "chess").locator("h2 a").get_attribute("href")
    server.settle()
    desk = page.context.new_page()
    desk.goto(f"{server.url}/desk#narratives")
    desk.get_by_role("button", name="Chess champion resigns").click()
    expect(desk.locator(".audit")).to_contain_text("chess (revision 1)")
    desk.get_by_label("Why it is retracted").fill("A hoax")
    desk.keyboard.press("Enter")
    expect(desk.get_by_text("Restore")).to_be_visible()
    expect(page.locator("#feed")).not_to_contain_text("Chess champion")
    page.goto(f"{server.url}/{link}")
    expect(page.locator("#feed")).to_contain_text("has been retracted")


def test_an_outage_is_not_shown_as_a_retraction(page, server):
    server.publish({"id": "rowing", "title": "Rowing crew wins regatta"})
    link = follow(page, "rowing").locator("h2 a").get_attribute("href")
    server.settle()
    page.goto(f"{server.url}/{link}")
    expect(page.locator(".card")).to_contain_text("Rowing crew")
    page.route("**/v1/narratives/*", lambda route: route.fulfill(status=503, json={"detail": "Down"}))
    server.publish({"id": "rowing", "title": "Rowing crew wins second regatta"})
    expect(page.locator("#problem")).to_contain_text("Down")
    expect(page.locator(".card")).to_contain_text("Rowing crew")
    page.unroute("**/v1/narratives/*")
    expect(page.locator(".card")).to_contain_text("second regatta")


def test_a_correction_that_overtakes_the_feed_is_applied_to_it(page, server):
    server.publish({"id": "bees", "title": "Beekeeper wins honey medal"})
    follow(page, "beekeeper")
    held = []
    page.route("**/feed?*", lambda route: held.append((route, route.fetch())))
    page.reload()
    eventually(lambda: page.wait_for_timeout(50) or held)
    server.publish({"id": "bees", "title": "Beekeeper loses honey medal"})
    page.wait_for_timeout(1_000)  # For the event to arrive first. If it comes later, it has less to show.
    route, outdated = held[0]
    route.fulfill(response=outdated)
    expect(page.locator(".card").first).to_contain_text("Beekeeper loses")


def test_the_manuals_stream_example_outlasts_a_503_and_shows_a_correction(page, server):
    manual = (Path(__file__).parents[2] / "docs/clients.md").read_text()
    example = re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1].replace("http://localhost:8000", server.url)
    server.publish({"id": "kites", "title": "Kite festival draws 300 fliers"})
    server.http.put(pin := "/v1/editorial/pins/kites")
    page.goto(f"{server.url}/healthz")
    page.route("**/stream", lambda route: route.fulfill(status=503), times=1)
    page.evaluate(f"() => {{{example}}}")
    expect(page.locator("body")).to_contain_text("300 fliers")
    server.publish({"id": "kites", "title": "Kite festival draws 30 fliers"})
    expect(page.locator("body")).to_contain_text("30 fliers")
    server.http.delete(pin)


def test_a_forgotten_reader_follows_no_story(page):
    page.get_by_text("Follow story").first.click()
    expect(page.get_by_role("button", name="Following", exact=True)).to_have_count(1)
    page.get_by_text("Forget me").click()
    expect(page.get_by_role("button", name="Following", exact=True)).to_have_count(0)
    page.reload()
    expect(page.get_by_text("Follow story").first).to_be_visible()
    expect(page.get_by_role("button", name="Following", exact=True)).to_have_count(0)


def test_the_desks_controls_take_effect(page, server):
    page.goto(f"{server.url}/desk")
    expect(page.locator(".flow").first).to_contain_text("embedding")
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_text("Model: ranker")).to_be_visible()
    page.get_by_role("link", name="Controls").click()
    page.get_by_label("Scope").select_option("all")
    page.get_by_role("button", name="Stop generation").click()
    page.get_by_text("Resume").click()
    expect(page.get_by_text("Generation is not stopped")).to_be_visible()
    page.get_by_label("Its id or name").fill("sample-snow-1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("pin article")).to_be_visible()
    eventually(lambda: server.feed_ids()[0] == "sample-snow-1", 60)
    page.get_by_text("Lift", exact=True).click()
    expect(page.get_by_text("Nothing is pinned")).to_be_visible()
