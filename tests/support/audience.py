"""Everything that readers and clients can get from a system."""

import json

from newsweave.delivery.notices import page_after

KEYS = {"wire": "publish", "paper": "publish", "rival": "publish", "desk": "admin"}
API_KEYS = [f"{owner}:{scope}:{owner}-0123456789abcdef" for owner, scope in KEYS.items()]


def bearer(owner):
    return {"Authorization": f"Bearer {owner}-0123456789abcdef"}


def with_keys(start_system, **settings):
    """A system whose calls are the admin's unless they say otherwise."""
    system = start_system(api_keys=API_KEYS, **settings)
    system.http.headers.update(bearer("desk"))
    return system


def send(system, owner, *articles):
    reply = system.http.post("/v1/articles", json=list(articles), headers=bearer(owner))
    assert reply.status_code == 202 and not reply.json()["errors"], reply.text
    system.settle()


def heard(system, reader=None):
    """The events of the reader's stream, or of every webhook."""
    system.settle()
    return [event for _, event in page_after(system.context, 0, reader).events]


def paths_of(system, *article_ids):
    """The routes that tell of the articles and their stories, as they stand now."""
    stories = {system.article(each)["story_id"] for each in article_ids}
    return [
        *(f"/v1/articles/{each}{ending}" for each in article_ids for ending in ("", "/related")),
        *(f"/v1/stories/{each}" for each in stories),
        *(
            f"/v1/narratives/{key}"
            for each in stories
            for key in system.get(f"/v1/stories/{each}")["narrative_ids"]
        ),
    ]


def all_told(system, reader, paths):
    """All that the reader's token gets from the paths, the feed, the profile and the stream, as one text."""
    token = system.http.post(f"/v1/readers/{reader}/token").json()["token"]
    own = [f"/v1/readers/{reader}/{each}" for each in ("feed", "profile")]
    own += [f"{each}?reader_id={reader}" for each in paths]
    replies = [system.http.get(each, headers={"Authorization": f"Bearer {token}"}) for each in paths + own]
    assert {each.status_code for each in replies} <= {200, 404, 410}
    events = [each.model_dump(mode="json") for each in heard(system, reader)]
    return json.dumps([*(each.json() for each in replies), *events])
