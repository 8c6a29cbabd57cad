"""Three requests of Kafka's protocol that aiokafka does not offer, sent over its connections."""

import asyncio
import random
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from aiokafka.errors import KafkaError, for_code
from aiokafka.protocol.api import Request, RequestHeader_v2, RequestStruct, Response, ResponseHeader_v1
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.types import (
    Array,
    Boolean,
    CompactArray,
    CompactString,
    Int8,
    Int16,
    Int32,
    Int64,
    Schema,
    String,
    UnsignedVarInt32,
)

from newsweave.config.errors import Unavailable

ANSWER_SECONDS = 5
_TOPIC_RESOURCE, _SET = 2, 0
_TEXT, _OLD_TEXT = CompactString("utf-8"), String("utf-8")
# The number of tagged fields, of which these versions define none.
_NO_TAGS = ("no_tags", UnsignedVarInt32)
_UUID = (("id_high", Int64), ("id_low", Int64))


class KafkaUnavailable(Unavailable):
    """Kafka is at fault, and not the database."""


class Partition(NamedTuple):
    replicas: Sequence[int]
    in_sync: Sequence[int]


class TopicState(NamedTuple):
    """A topic that is deleted and created again has a new `id`. Brokers before Kafka 2.8 give none."""

    id: str
    partitions: Mapping[int, Partition]


class Metadata(NamedTuple):
    """`racks` has every live broker. A topic that is missing or forbidden is in `errors`."""

    racks: Mapping[int, str | None]
    topics: Mapping[str, TopicState]
    errors: Mapping[str, str]

    def topic(self, name: str) -> TopicState:
        if name not in self.topics:
            raise KafkaUnavailable(f"Kafka cannot give the topic {name}: {self.errors[name]}")
        return self.topics[name]


def _request(key: int, version: int, sent: Schema, received: Schema) -> Any:
    """A class whose arguments are the fields of `sent`."""

    class Reply(Response):  # type: ignore[misc]
        API_KEY, API_VERSION, SCHEMA = key, version, received

    class Body(RequestStruct):  # type: ignore[misc]
        API_KEY, API_VERSION, SCHEMA, RESPONSE_TYPE = key, version, sent, Reply

        if _NO_TAGS[0] in sent.names:

            def build_request_header(self, correlation_id: int, client_id: str) -> Any:
                return RequestHeader_v2(self, correlation_id, client_id)

            def parse_response_header(self, read_buffer: Any) -> Any:
                return ResponseHeader_v1.decode(read_buffer)

    class Call(Request[Body]):  # type: ignore[misc]
        API_KEY = key

        def __init__(self, *fields: object) -> None:
            self._fields = fields

        def build(self, body: type[Body]) -> Body:
            return body(*self._fields)

    return Call


_PARTITIONS = CompactArray(
    ("error_code", Int16),
    ("partition", Int32),
    ("leader", Int32),
    ("leader_epoch", Int32),
    *((name, CompactArray(Int32)) for name in ("replicas", "isr", "offline")),
    _NO_TAGS,
)
# The first version that gives topics' ids, from Kafka 2.8.
_Metadata = _request(
    3,
    10,
    Schema(
        ("topics", CompactArray(*_UUID, ("name", _TEXT), _NO_TAGS)),
        *((name, Boolean) for name in ("may_create", "with_cluster_rights", "with_topic_rights")),
        _NO_TAGS,
    ),
    Schema(
        ("throttle", Int32),
        (
            "brokers",
            CompactArray(("node_id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _NO_TAGS),
        ),
        ("cluster", _TEXT),
        ("controller", Int32),
        (
            "topics",
            CompactArray(
                ("error_code", Int16),
                ("topic", _TEXT),
                *_UUID,
                ("internal", Boolean),
                ("partitions", _PARTITIONS),
                ("rights", Int32),
                _NO_TAGS,
            ),
        ),
        ("rights", Int32),
        _NO_TAGS,
    ),
)
_TARGETS = CompactArray(("number", Int32), ("replicas", CompactArray(Int32)), _NO_TAGS)
_OUTCOMES = CompactArray(("number", Int32), ("error", Int16), ("message", _TEXT), _NO_TAGS)
_AlterPartitionReassignments = _request(
    45,
    0,
    Schema(
        ("timeout", Int32),
        ("topics", CompactArray(("name", _TEXT), ("partitions", _TARGETS), _NO_TAGS)),
        _NO_TAGS,
    ),
    Schema(
        ("throttle", Int32),
        ("error", Int16),
        ("message", _TEXT),
        ("topics", CompactArray(("name", _TEXT), ("partitions", _OUTCOMES), _NO_TAGS)),
        _NO_TAGS,
    ),
)
_CHANGES = Array(("name", _OLD_TEXT), ("operation", Int8), ("value", _OLD_TEXT))
_IncrementalAlterConfigs = _request(
    44,
    0,
    Schema(
        ("resources", Array(("type", Int8), ("name", _OLD_TEXT), ("configs", _CHANGES))),
        ("validate_only", Boolean),
    ),
    Schema(
        ("throttle", Int32),
        ("resources", Array(("error", Int16), ("message", _OLD_TEXT), ("type", Int8), ("name", _OLD_TEXT))),
    ),
)


async def metadata(client: Any, names: Collection[str], *, leader_of: Any = None) -> Metadata:
    """Creates no topic. A partition's leader is asked first, since another broker may lag behind it."""
    first = _connections(client).cluster.leader_for_partition(leader_of) if leader_of else None
    with_ids = _Metadata([(0, 0, name, 0) for name in names], False, False, False, 0)
    try:
        reply = await _ask(client, with_ids, first)
    except NotImplementedError:
        reply = await _ask(client, MetadataRequest(list(names), allow_auto_topic_creation=False), first)
    topics, errors = {}, {}
    for topic in reply["topics"]:
        if topic["error_code"]:
            errors[topic["topic"]] = for_code(topic["error_code"]).__name__
        else:
            topics[topic["topic"]] = TopicState(
                "".join(f"{topic[half] % 2**64:016x}" for half, _ in _UUID if topic.get(half)),
                {each["partition"]: Partition(each["replicas"], each["isr"]) for each in topic["partitions"]},
            )
    return Metadata({each["node_id"]: each["rack"] for each in reply["brokers"]}, topics, errors)


async def follow(client: Any, name: str) -> TopicState:
    """Describes a topic, and tells the client of partitions that have come or gone, which it learns late."""
    topic, connections = (await metadata(client, [name])).topic(name), _connections(client)
    if connections.cluster.partitions_for_topic(name) != topic.partitions.keys():
        await connections.force_metadata_update()
    return topic


async def reassign(client: Any, name: str, replicas: Mapping[int, Sequence[int]]) -> None:
    """Starts to move a topic's partitions to these brokers. Raises `KafkaError` if it is refused."""
    targets = [(number, brokers, 0) for number, brokers in replicas.items()]
    request = _AlterPartitionReassignments(ANSWER_SECONDS * 1000, [(name, targets, 0)], 0)
    reply = await _ask(client, request, _connections(client).cluster.controller.nodeId)
    _check([reply, *(each for topic in reply["topics"] for each in topic["partitions"])])


async def configure(client: Any, name: str, setting: str, value: object) -> None:
    """Leaves the topic's other settings alone. Raises `KafkaError` if it is refused."""
    changes = [(_TOPIC_RESOURCE, name, [(setting, _SET, str(value))])]
    _check((await _ask(client, _IncrementalAlterConfigs(changes, False)))["resources"])


def _connections(client: Any) -> Any:
    """Those of a producer, a consumer or an admin client."""
    return getattr(client, "client", None) or client._client


async def _ask(client: Any, request: Any, first: int | None = None) -> Any:
    brokers = [each.nodeId for each in _connections(client).cluster.brokers()]
    for broker in sorted(brokers, key=lambda each: (each != first, random.random())):
        with suppress(KafkaError, TimeoutError):
            return (
                await asyncio.wait_for(_connections(client).send(broker, request), ANSWER_SECONDS)
            ).to_object()
    raise KafkaUnavailable("Kafka is unavailable: no broker answers.")


def _check(outcomes: Sequence[Mapping[str, Any]]) -> None:
    for each in outcomes:
        if each["error"]:
            raise for_code(each["error"])(each["message"])
