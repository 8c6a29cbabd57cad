import pytest
from typer.testing import CliRunner

from newsweave.cli.main import app
from scripts.processes import spare_port

NOWHERE = f"127.0.0.1:{spare_port()}"
DATABASE = {"NEWSWEAVE_DATABASE_URL": f"postgresql://{NOWHERE}/news"}


@pytest.mark.parametrize(
    ("arguments", "variables", "advice"),
    [
        (["run", "rankings"], {}, "Choose from themes"),
        (["run", "ranking"], DATABASE, "Set NEWSWEAVE_KAFKA_SERVERS"),
        (["run", "ranking", "--runner", "faust"], {"NEWSWEAVE_KAFKA_SERVERS": NOWHERE}, ".[faust]"),
        (["migrate"], {"NEWSWEAVE_KAFKA_SERVERS": NOWHERE}, "Set NEWSWEAVE_DATABASE_URL"),
        (["migrate"], {"NEWSWEAVE_KAFKA_SERVERS": "127.0.0.1:port"}, "Setting kafka_servers"),
        (["reindex"], DATABASE, "Set NEWSWEAVE_QDRANT_URL"),
        (["gateway-config", "folder", "--upstream", "ranking=a;b"], DATABASE, "SERVICE=HOST:PORT"),
        (["gateway-config", f"{__file__}/folder"], DATABASE, "Not a directory"),
        (["train", "generator", "--stories", "mine.jsonl"], {}, "--readers"),
        (["dead-letters", "redrive"], {}, "--all"),
    ],
)
def test_a_mistake_gets_advice(arguments, variables, advice):
    result = CliRunner().invoke(app, arguments, env=variables)
    assert (result.exit_code, advice in result.output) == (2, True), result.output
