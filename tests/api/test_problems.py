from fastapi import APIRouter
from fastapi.testclient import TestClient

from newsweave.api.app import create_app
from newsweave.config.settings import Settings
from newsweave.storage.database import Database, postgresql_engine
from scripts.processes import spare_port


def test_an_outage_names_the_databases_address_in_the_log_and_not_to_the_caller(caplog):
    port, router = spare_port(), APIRouter()
    database = Database(postgresql_engine(f"postgresql://newsweave@127.0.0.1:{port}/news"))

    @router.get("/anything")
    def anything():
        with database.transaction():
            pass

    reply = TestClient(create_app(Settings(), [router]), "http://127.0.0.1").get("/anything")
    assert (reply.status_code, reply.json()["detail"]) == (503, "The database is unavailable")
    assert f"port {port}" in caplog.text
