import pytest
from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.evaluation.stories.clustering import b_cubed
from newsweave.evaluation.stories.verifier import Claim, measure


def test_b_cubed_averages_over_articles():
    truth = dict(zip("abcd", "1122", strict=True))
    found = dict(zip("abcd", "xxxy", strict=True))
    assert b_cubed(truth, found) == pytest.approx({"precision": 2 / 3, "recall": 3 / 4, "f1": 12 / 17})
    assert b_cubed(truth, found, among="d") == pytest.approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})


def test_accuracy_comes_from_the_score_and_the_shares_from_the_stricter_decision():
    claims = [Claim("", "", supported, "group") for supported in (True, True, False, False)]
    figures = measure(claims, [0.9, 0.6, 0.6, 0.1], [True, False, False, False])
    assert figures["balanced_accuracy"]["mean"] == 0.75
    assert (figures["supported_kept"], figures["unsupported_passed"]) == (0.5, 0)


@pytest.mark.parametrize(
    ("command", "file"),
    [("stories", "stories/neus"), ("verifier", "faithfulness/qags"), ("narratives", "neus/val")],
)
def test_a_line_without_its_labels_is_named(tmp_path, command, file):
    (tmp_path / file).parent.mkdir()
    (tmp_path / f"{file}.jsonl").write_text('{"title": "A title"}')
    result = CliRunner().invoke(app, ["eval", command, str(tmp_path)])
    assert (result.exit_code, f"{file}.jsonl: line 1:" in result.stderr) == (2, True)
