import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import Server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("page"), "--sample", llm_enabled=False) as server:
        yield server


@pytest.fixture
def page(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        yield page
        assert errors == []


def test_a_reader_opens_a_citation_and_reads_and_the_interests_follow(page):
    card = page.locator(".card", has_text="Voltara")
    card.get_by_label("Source 2").first.click()
    expect(card.locator("blockquote")).to_contain_text("Voltara")
    card.get_by_text("Read this article").click()
    expect(page.locator("dialog")).to_contain_text("Related coverage")
    page.get_by_text("Close", exact=True).click()
    expect(page.locator("#interests")).to_contain_text("Voltara")


def test_following_a_subject_changes_the_feed(page):
    page.get_by_label("A subject to follow").fill("vaccines")
    page.keyboard.press("Enter")
    expect(page.locator(".card").first).to_contain_text("You follow “vaccines”")


def test_markup_stays_text_and_a_withdrawn_card_vanishes_from_the_open_page(page, server):
    title = "<img src=x onerror=alert(1)> Violinist wins music prize"
    server.publish({"id": "markup", "title": title})
    page.get_by_label("A subject to follow").fill("violinist")
    page.keyboard.press("Enter")
    expect(page.locator(".card h2").first).to_contain_text(title)
    assert page.locator(".card img").count() == 0
    server.settle()
    server.http.delete("/v1/articles/markup")
    expect(page.locator("#feed")).not_to_contain_text("Violinist wins")
