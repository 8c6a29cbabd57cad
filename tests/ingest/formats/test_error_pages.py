import pytest

from newsweave.ingest.formats.error_pages import is_error_page

COOKIE_WALL = "We use cookies to improve your experience. By continuing, you agree to our use of cookies."
REPORT = "The ferry Aurora caught fire off Skarvik on Monday."


@pytest.mark.parametrize(
    "text",
    [
        COOKIE_WALL,
        "404 Not Found\n\nThe requested URL /news/1 was not found on this server.",
        "Oops! We can't find that page. Try the home page.",
        "Sorry, the page you requested was not found.",
        "Access Denied\nYou don't have permission to access this resource.",
        "This article is only available to subscribers. Already a subscriber? Log in.",
        "You've reached your limit of free articles. Subscribe today for unlimited access.",
        "Subscribe now to continue reading.",
        "Please enable JavaScript to view this site.",
        "Just a moment...\n\nChecking your browser before accessing the site.",
    ],
)
def test_a_notice_in_place_of_a_report(text):
    assert is_error_page(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"{COOKIE_WALL}\n\n{REPORT}",
        f"{REPORT} Subscribe to continue reading.",
        "Aurora sinks off Skarvik. Subscribe to continue reading.",
        "The cargo could not be loaded before the storm.",
        "Access denied to inspectors at the Skarvik plant.",
        "404 people were rescued from the ferry.",
        "Regulators fined a site that uses cookies without consent.",
        "Something went wrong with the rocket's second stage.",
        "500 pages of court files were unsealed on Monday.",
        "400-page report faults police",
        "The video was not available to jurors, the judge said.",
        "By using third-party cookies, Google broke the law.",
        "Register by Friday to continue receiving benefits.",
        "We use cookies.\nUS troops left the base.",
        "We use cookies.\nPolice search the crash site for survivors.",
        "We use cookies.\nWe will fight on, President Orlo said.",
        "We use cookies.\n東京で地震が発生しました。",
    ],
)
def test_a_report_that_has_or_resembles_a_notice(text):
    assert not is_error_page(text)


def test_an_error_page_gets_no_card_and_replaces_no_article_unless_it_has_a_real_title(system):
    system.publish({"id": "ferry", "body": REPORT})
    receipt = system.publish(
        {"id": "ferry", "body": COOKIE_WALL},
        {"id": "lost", "title": "Page not found", "body": "The page you requested has moved."},
        {"id": "titled", "title": "Council approves new bridge", "body": COOKIE_WALL},
    )
    assert [each["id"] for each in receipt["skipped"]] == ["ferry", "lost"]
    told = {each["narrative"]["sentences"][0]["text"] for each in system.feed()}
    assert told == {REPORT, "Council approves new bridge"}
    system.publish({"id": "ferry", "body": COOKIE_WALL, "status": "canceled"})
    assert system.feed_ids() == ["titled"]
