"""Fixtures for real servers. A test skips if its server is not installed, but fails in CI."""

import os
import secrets
from contextlib import contextmanager

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from sqlalchemy import text

from newsweave.config.settings import Settings
from newsweave.storage.database import Database, postgresql_engine
from newsweave.storage.schema import migrate
from scripts.processes import Missing, program
from scripts.servers import Kafka, Postgres

KAFKA_LOGIN = {"kafka_username": "newsweave", "kafka_password": "not-a-secret"}


@contextmanager
def installed():
    try:
        yield
    except Missing as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def tool(name):
    with installed():
        return program(name)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with installed(), Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    leaf = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    leaf.cert_chain_pems[0].write_to_path(folder / "certificate.pem")
    # Java reads a key only as PKCS #8.
    key = load_pem_private_key(leaf.private_key_pem.bytes(), None)
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    (folder / "both.pem").write_bytes((folder / "key.pem").read_bytes() + leaf.cert_chain_pems[0].bytes())
    return folder


@pytest.fixture(scope="session")
def kafka(tmp_path_factory, certificates):
    security = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "both.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates / "ca.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        # Only the SASL user is subject to ACLs, and only on a topic that has some.
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        "super.users": "User:ANONYMOUS",
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
            "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        ),
    }
    users = {KAFKA_LOGIN["kafka_username"]: KAFKA_LOGIN["kafka_password"]}
    with installed(), Kafka(tmp_path_factory.mktemp("kafka"), ["SSL", "SASL_SSL"], security, users) as server:
        yield server


@pytest.fixture
def kafka_settings(kafka):
    """With a prefix that no other test has."""
    return Settings(
        kafka_servers=kafka.addresses["PLAINTEXT"], kafka_prefix=secrets.token_hex(4), kafka_partitions=2
    )


@pytest.fixture(scope="session")
def postgresql_url(postgres):
    engine = postgresql_engine(url := postgres.new_database())
    migrate(engine)
    engine.dispose()
    return url


@pytest.fixture
def postgresql_database(postgresql_url, clock):
    """Emptied after each test, which is far quicker than making a database."""
    database = Database(postgresql_engine(postgresql_url), clock)
    with database.transaction() as tx:
        version = tx.value(text("SELECT version_num FROM alembic_version"))
    yield database
    with database.transaction() as tx:
        for table in tx.column(text("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")):
            tx.execute(text(f'DELETE FROM "{table}"'))
        tx.execute(text("SELECT setval(oid::regclass, 1, false) FROM pg_class WHERE relkind = 'S'"))
        tx.write(text("INSERT INTO alembic_version VALUES (:version)"), [{"version": version}])
    database.engine.dispose()


def pytest_addoption(parser):
    parser.addoption(
        "--postgresql", action="store_true", help="Give the services PostgreSQL in place of SQLite."
    )


@pytest.fixture
def chosen_store(request):
    """With --postgresql, the embedded system in this process runs the services' SQL on PostgreSQL."""
    if request.config.getoption("postgresql"):
        request.getfixturevalue("embedded_postgresql")


@pytest.fixture
def embedded_postgresql(postgresql_database, monkeypatch):
    with embedded_on(postgresql_database, monkeypatch):
        yield


@contextmanager
def embedded_on(database, monkeypatch):
    monkeypatch.setattr("newsweave.cli.embedded.sqlite_engine", lambda file: database.engine)
    # The embedded runner needs outbox positions to commit in order, as they do on SQLite.
    with database.transaction() as tx:
        body = "BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END"
        tx.execute(text(f"CREATE FUNCTION in_turn() RETURNS trigger LANGUAGE plpgsql AS '{body}'"))
        tx.execute(text("CREATE TRIGGER in_turn BEFORE INSERT ON outbox EXECUTE FUNCTION in_turn()"))
    yield
    with database.transaction() as tx:
        tx.execute(text("DROP FUNCTION in_turn CASCADE"))
