import json
from datetime import UTC, datetime

from standardwebhooks import Webhook

from newsweave.api.outbound import fetch
from newsweave.delivery.webhook_sending import lease_due, send
from tests.support.processes import stub_server


def send_after(system, seconds):
    system.settle()
    system.clock.now += seconds
    for webhook in lease_due(system.context, 10):
        send(system.context, webhook)
    return system.get("/v1/webhooks")["items"][0]


def test_events_arrive_signed_and_in_order_after_a_failure(start_system):
    system, received = start_system(allow_private_urls=True), []
    answers = iter([(503, {"Retry-After": "30"}, b""), *[(204, {}, b"")] * 3])

    def answer(request, body):
        received.append((request.headers, body.decode()))
        return next(answers)

    with stub_server(answer) as url:
        secret = system.http.post("/v1/webhooks", json={"url": url}).json()["secret"]
        system.publish({"id": "a", "title": "Harbour reopens"})
        system.feed()
        system.settle()
        system.publish({"id": "a", "title": "Harbour reopens in part"})
        states = [send_after(system, seconds) for seconds in (0, 20, 11)]

    assert [(state["failures"], state["waiting"]) for state in states] == [(1, 3), (1, 3), (0, 0)]
    assert secret not in str(states)
    # The last follows the analysis of the corrected text.
    changes = [json.loads(body)["data"] for _, body in received]
    assert [each["revision"] for each in changes] == [1, 1, 2, 3]
    assert [each["short_text"] for each in changes if each["corrected"]] == ["Harbour reopens in part"]
    for headers, body in received:
        sent_at = datetime.fromtimestamp(int(headers["webhook-timestamp"]), UTC)
        assert headers["webhook-signature"] == Webhook(secret).sign(headers["webhook-id"], sent_at, body)


def test_a_webhook_cannot_reach_a_private_address_by_default(system):
    received = []
    with stub_server(lambda request, body: received.append(body) or (204, {}, b"")) as url:
        system.http.post("/v1/webhooks", json={"url": url})
        system.publish({"id": "a", "title": "Harbour reopens"})
        system.feed()
        assert "private" in send_after(system, 0)["error"]
    assert received == []


def test_410_gone_disables_a_webhook_until_it_is_enabled(start_system, monkeypatch):
    system, answers, allowed = start_system(allow_private_urls=True), [204, 410], []

    def timed_fetch(*arguments, **options):
        allowed.append(options["seconds"])
        return fetch(*arguments, **options)

    monkeypatch.setattr("newsweave.delivery.webhook_sending.fetch", timed_fetch)
    with stub_server(lambda request, body: (answers.pop(), {}, b"")) as url:
        added = system.http.post("/v1/webhooks", json={"url": url}).json()
        system.publish({"id": "a", "title": "Harbour reopens"})
        system.feed()
        states = [send_after(system, seconds) for seconds in (0, 86_400)]
        assert system.http.post(f"/v1/webhooks/{added['id']}/enable").status_code == 204
        states.append(send_after(system, 0))
    assert [(each["disabled"], each["waiting"]) for each in states] == [(True, 1), (True, 1), (False, 0)]
    assert allowed == [30, 30]
