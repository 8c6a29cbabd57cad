import re

import pytest

SCOPES = {"wire": "publish", "rival": "publish", "app": "read", "desk": "admin"}


def key(owner):
    return {"Authorization": f"Bearer {owner}-0123456789abcdef"}


@pytest.fixture
def locked(start_system):
    return start_system(
        api_keys=[f"{owner}:{scope}:{owner}-0123456789abcdef" for owner, scope in SCOPES.items()]
    )


def test_every_api_route_needs_a_key(locked):
    paths = {
        path: methods
        for path, methods in locked.get("/openapi.json")["paths"].items()
        if path.startswith("/v1")
    }
    assert len(paths) > 10
    for path, methods in paths.items():
        for method in methods:
            for headers in ({}, key("nobody")):
                assert (
                    locked.http.request(method, re.sub(r"\{.*?}", "x", path), headers=headers).status_code
                    == 401
                ), path


def test_a_key_has_only_its_scopes(locked):
    assert locked.http.post("/v1/articles", json=[], headers=key("app")).status_code == 403
    assert locked.http.get("/v1/readers/ada/profile", headers=key("wire")).status_code == 403
    assert locked.http.get("/v1/dead-letters", headers=key("app")).status_code == 403
    assert locked.http.get("/v1/dead-letters", headers=key("desk")).json() == {"items": []}


def test_publishers_equal_ids_stay_apart(locked):
    for owner in ("wire", "rival"):
        reply = locked.http.post("/v1/articles", json=[{"id": "1", "title": owner}], headers=key(owner))
        assert reply.json()["ids"] == [f"{owner}:1"]
    assert locked.http.delete("/v1/articles/wire:1", headers=key("rival")).status_code == 403
    assert locked.http.get("/v1/articles/wire:1", headers=key("app")).json()["title"] == "wire"
    assert locked.http.delete("/v1/articles/wire:1", headers=key("wire")).status_code == 204
