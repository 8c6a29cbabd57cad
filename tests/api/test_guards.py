import pytest

ARTICLE = {"id": "1", "title": "Harbour reopens"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 202),
        ({"Host": "[::1]:8000"}, 202),
        ({"Host": "news.example"}, 202),
        ({"Origin": "http://127.0.0.1"}, 202),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_our_own_hosts_and_origins_are_served(start_system, headers, status):
    system = start_system(allowed_hosts=["news.example"])
    assert system.http.post("/v1/articles", json=[ARTICLE], headers=headers).status_code == status


def test_probes_and_metrics_answer_at_a_pods_address_and_nothing_else_does(start_system):
    http = start_system(allowed_hosts=["news.example"]).http
    for host, refused in {"10.42.0.7:8000": False, "[fd00::7]:8000": False, "other.example": True}.items():
        for path in ("/healthz", "/readyz", "/metrics"):
            status = 403 if refused else http.get(path).status_code
            assert http.get(path, headers={"Host": host}).status_code == status, (host, path)
        assert http.get("/v1/status", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize("body", [b" " * 101, iter([b" " * 60] * 2)], ids=["declared", "chunked"])
def test_an_oversized_body_is_refused(start_system, body):
    reply = start_system(max_request_bytes=100).http.post("/v1/articles", content=body)
    assert (reply.status_code, reply.headers["content-type"]) == (413, "application/problem+json")
    assert "100 bytes" in reply.json()["detail"]


def test_a_bad_parameter_is_named(system):
    reply = system.http.get("/v1/readers/ada/feed?limit=0")
    assert (reply.status_code, reply.json()["field"]) == (422, "limit")


def test_the_api_describes_itself_without_outside_assets(system):
    assert "/v1/readers/{reader_id}/feed" in system.get("/openapi.json")["paths"]
    assert "https://" not in system.http.get("/docs").text
    assert "newsweave_lag_events" in system.http.get("/metrics").text


def test_a_listed_origin_may_call_from_a_browser_and_read_refusals(start_system):
    http, origin = start_system(cors_origins=["https://app.example"]).http, {"Origin": "https://app.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for reply in (
        http.options("/v1/events", headers=origin | asking),
        http.get("/v1/articles/x", headers=origin),
    ):
        assert reply.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert http.get("/v1/status", headers={"Origin": "https://other.example"}).status_code == 403
