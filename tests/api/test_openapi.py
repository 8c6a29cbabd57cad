import subprocess
import sys
import threading
from pathlib import Path

import uvicorn

from scripts.processes import spare_port
from tests.support.system import eventually

CONFIG = Path(__file__).parents[2] / "schemathesis.toml"


def test_schemathesis_finds_the_api_true_to_its_description(sample, tmp_path):
    """This system runs no background tasks, so the made-up feed and webhook URLs are never called."""
    sample.embedded.ready.set()
    port = spare_port()
    server = uvicorn.Server(uvicorn.Config(sample.embedded.app, port=port, log_level="warning"))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    eventually(lambda: server.started)
    command = [Path(sys.executable).with_name("schemathesis"), "--config-file", CONFIG, "run"]
    options = [f"http://127.0.0.1:{port}/openapi.json", "--max-examples", "10", "--generation-deterministic"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    server.should_exit = True
    thread.join()
    assert result.returncode == 0, result.stdout
