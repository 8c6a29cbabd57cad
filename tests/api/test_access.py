import re

import pytest

from newsweave.api import tokens

SCOPES = {"wire": "publish", "rival": "publish", "app": "read", "desk": "admin"}
SCOPES |= {"tracker": "events", "site": "publish+events"}


def key(owner):
    return {"Authorization": f"Bearer {owner}-0123456789abcdef"}


@pytest.fixture
def locked(start_system):
    return start_system(
        api_keys=[f"{owner}:{scope}:{owner}-0123456789abcdef" for owner, scope in SCOPES.items()]
    )


def token(system, reader):
    issued = system.http.post(f"/v1/readers/{reader}/token", headers=key("app")).json()
    return {"Authorization": f"Bearer {issued['token']}"}


# Who besides an admin may call each route, when the reader named is ada. Any other is the admin's alone.
ALLOWED = {
    r"GET /(healthz|readyz|metrics)": {
        "nobody",
        "stranger",
        "forged",
        "expired",
        "publish",
        "events",
        "read",
        "ada",
        "bo",
    },
    r"POST /v1/readers/ada/token": {"read"},
    r"\w+ /v1/readers/ada(/.*)?": {"read", "ada"},
    r"POST /v1/rank": {"read", "ada"},
    r"POST /v1/events": {"events", "read", "ada"},
    r"GET /v1/(status|articles/wire:1(/related)?|narratives/wire:1|stories/wire:1)": {"read", "ada", "bo"},
    r"(POST /v1/articles|DELETE /v1/articles/wire:1|\w+ /v1/subscriptions.*)": {"publish"},
}
BODIES = {
    "/v1/rank": {"reader_id": "ada", "article_ids": []},
    "/v1/events": [{"type": "click", "reader_id": "ada", "article_id": "1"}],
}


def test_every_route_with_every_kind_of_credential(locked):
    expired = token(locked, "ada")
    locked.clock.now += 901
    [publisher] = (each for each in locked.context.settings.api_keys if each.owner == "wire")
    credentials = {
        "nobody": {},
        "stranger": key("stranger"),
        "forged": {"Authorization": f"Bearer {tokens.issue(publisher, 'ada', 2**40)}"},
        "expired": expired,
        "publish": key("wire"),
        "events": key("tracker"),
        "read": key("app"),
        "admin": key("desk"),
        "ada": token(locked, "ada"),
        "bo": token(locked, "bo"),
    }
    routes = [
        (method.upper(), re.sub(r"\{.*?}", "wire:1", path.replace("{reader_id}", "ada")))
        for path, methods in locked.get("/openapi.json")["paths"].items()
        for method in methods
    ]
    assert len(routes) > 40
    for method, path in sorted(routes, key=lambda route: route[1].endswith("/stream")):
        if path.endswith("/stream"):
            locked.context.stopping.set()  # Otherwise it would never end.
        statuses = {
            name: locked.http.request(method, path, json=BODIES.get(path), headers=headers).status_code
            for name, headers in credentials.items()
        }
        allowed = next(
            (names for route, names in ALLOWED.items() if re.fullmatch(route, f"{method} {path}")), set()
        )
        assert {name for name, status in statuses.items() if status not in (401, 403)} == allowed | {
            "admin"
        }, (method, path)


def test_a_token_cannot_name_another_reader_in_a_query_or_among_its_own_events(locked):
    ada = token(locked, "ada")
    assert locked.http.get("/v1/narratives/x?reader_id=ada&reader_id=bo", headers=ada).status_code == 403
    clicks = [{"type": "click", "reader_id": reader, "article_id": "1"} for reader in ("ada", "bo")]
    assert locked.http.post("/v1/events", json=clicks, headers=ada).status_code == 403


def test_a_busy_reader_is_told_when_to_return_and_slows_nobody_else(start_system):
    system = start_system(api_keys=["app:read:app-0123456789abcdef"], reader_requests_per_minute=2)
    ada, bo = token(system, "ada"), token(system, "bo")
    replies = [system.http.get("/v1/status", headers=each) for each in (ada, ada, ada, bo)]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]
    system.clock.now += int(replies[2].headers["Retry-After"])
    assert system.http.get("/v1/status", headers=ada).status_code == 200


def test_publishers_equal_ids_stay_apart(locked):
    for owner in ("wire", "rival"):
        reply = locked.http.post("/v1/articles", json=[{"id": "1", "title": owner}], headers=key(owner))
        assert reply.json()["ids"] == [f"{owner}:1"]
    assert locked.http.delete("/v1/articles/wire:1", headers=key("rival")).status_code == 403
    assert locked.http.get("/v1/articles/wire:1", headers=key("app")).json()["title"] == "wire"
    assert locked.http.delete("/v1/articles/wire:1", headers=key("wire")).status_code == 204


def test_a_publisher_names_its_articles_as_it_sent_them_and_an_admin_as_they_are_stored(locked):
    click = {"type": "click", "reader_id": "ada", "article_id": 1.0}
    for path, item in (
        ("events", click),
        ("articles", {"id": 1, "title": "Harbour reopens"}),
        ("events", click),
    ):
        locked.http.post(f"/v1/{path}", json=[item], headers=key("site"))
    locked.settle()
    assert locked.http.get("/v1/articles/site:1", headers=key("app")).json()["clicks"] == 2
    locked.http.post("/v1/articles", json=[{"id": "site:1", "status": "canceled"}], headers=key("desk"))
    assert locked.http.get("/v1/articles/site:1", headers=key("app")).status_code == 410
