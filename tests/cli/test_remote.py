import pytest
from typer.testing import CliRunner

from newsweave.cli.main import app
from tests.support.processes import stub_server


@pytest.mark.parametrize(
    ("status", "body", "printed"),
    [
        (200, b'{"live": 3}', "Version 3 of the ranker model is live."),
        (409, b'{"status": 409, "detail": "Nothing to roll back"}', "answered 409: Nothing to roll back\n"),
        (401, b"No", "--api-key"),
        (200, b"<html>", "is not Newsweave"),
    ],
)
def test_a_command_calls_the_set_port_and_explains_the_answer(status, body, printed):
    with stub_server(lambda *_: (status, {}, body)) as url:
        result = CliRunner().invoke(app, "models rollback", env={"NEWSWEAVE_PORT": url.rpartition(":")[2]})
    assert printed in result.output
