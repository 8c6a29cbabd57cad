import json
from datetime import UTC, datetime

from standardwebhooks import Webhook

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
    answers = iter([(503, {"Retry-After": "30"}, b""), (204, {}, b""), (204, {}, b"")])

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

    assert [(state["failures"], state["waiting"]) for state in states] == [(1, 2), (1, 2), (0, 0)]
    assert secret not in str(states)
    assert [json.loads(body)["data"]["revision"] for _, body in received] == [1, 1, 2]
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
