import json

import pytest
from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.cli.stories import Models
from tests.support.checker import checker
from tests.support.ferry import FIRE, RESCUE


@pytest.fixture
def run(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(Models, "_encoder", encoder)
    monkeypatch.setattr(Models, "checker", checker)
    monkeypatch.setenv("NEWSWEAVE_LLM_ENABLED", "false")

    def run(command, *lines):
        file = tmp_path / "input.jsonl"
        file.write_text(
            "\r\n".join(each if isinstance(each, str) else json.dumps(each) for each in lines), "utf-8-sig"
        )
        result = CliRunner().invoke(app, [command, str(file)])
        return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]

    return run


def test_cluster_prints_a_line_for_each_and_names_a_faulty_one(run):
    code, (fire, broken, bank, rescue) = run(
        "cluster", FIRE, "{oops", {"id": "b", "lead": "Rates rise."}, RESCUE
    )
    assert (code, fire["id"], bank["id"]) == (1, "fire", "b")
    assert fire["story"] == rescue["story"] != bank["story"]
    assert broken["error"].startswith("line 2: not valid JSON")


def test_verify_scores_each_claim(run):
    claims = ["A fire broke out on the Aurora.", "The ferry Aurora sank."]
    code, lines = run("verify", *({"source": FIRE["body"], "claim": each} for each in claims))
    assert (code, [(each["supported"], each["score"] > 0.5) for each in lines]) == (
        0,
        [(True, True), (False, False)],
    )
    assert run("verify", {"source": "Text."}) == (1, [{"error": "line 1: claim: Field required"}])


def test_fuse_takes_articles_or_bare_texts(run):
    orders = [
        {"articles": [RESCUE, FIRE], "interests": ["ships"]},
        {"articles": [FIRE["body"]]},
        {"articles": []},
    ]
    _, (both, bare, empty) = run("fuse", *orders)
    assert (both["sources"], bare["sentences"][0]["text"]) == (["rescue", "fire"], FIRE["body"])
    assert "articles" in empty["error"]


def test_an_empty_file_gives_nothing_and_a_missing_one_a_clear_error(run):
    assert run("cluster") == (0, [])
    result = CliRunner().invoke(app, ["fuse", "/no/such/file"])
    assert (result.exit_code, result.stderr) == (2, "Error: /no/such/file: No such file or directory\n")
