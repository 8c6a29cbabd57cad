import json
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from sklearn.metrics import ndcg_score, roc_auc_score
from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.config.settings import Settings
from newsweave.evaluation.ranking import metrics
from newsweave.evaluation.ranking.contestants import NOTES, Field
from newsweave.evaluation.ranking.layouts import read_dataset
from newsweave.evaluation.ranking.vectors import MULTILINGUAL, CachedEncoder, choose_encoder, embed_all
from newsweave.schemas.article import Article
from newsweave.scoring.accuracy import bootstrap
from newsweave.scoring.dual_level import DualLevelScorer
from newsweave.scoring.replay import replay
from newsweave.trainer.ranker.tower_training import fit_tower, tower_scores
from newsweave.trainer.ranker.towers import DualLevel
from tests.ranking.traffic import longest_title, shortest_title, traffic
from tests.support.system import SAMPLE_ARTICLES

START = 1_700_000_000


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors")


@pytest.fixture
def evaluate(cache):
    def run(folder, *options):
        paths = ["--out", folder / "report", "--cache", cache, "--predictions", folder / "scores.jsonl"]
        result = CliRunner().invoke(app, list(map(str, ["eval", "ranking", folder, *paths, *options])))
        assert result.exit_code == 0, (result.output, result.exception)
        scores = [json.loads(line) for line in (folder / "scores.jsonl").read_text().splitlines()]
        return json.loads((folder / "report/report.json").read_text()), scores

    return run


def lists(start, count):
    events = traffic(start, count)
    return [
        (each["reader_id"], datetime.fromisoformat(each["time"]), each["article_ids"]) for each in events[::2]
    ]


def write_mind(folder, choose=lambda number, ids: longest_title(ids), train=200):
    news = "".join(
        f"{each['id']}\t{each['category']}\t\t{each['title']}\t\t\t[]\t[]\n" for each in SAMPLE_ARTICLES
    )
    for part, rows in (("MINDsmall_train", lists(START, train)), ("MINDsmall_dev", lists(START + 5_000, 60))):
        (folder / part).mkdir(parents=True)
        (folder / part / "news.tsv").write_text(news)
        lines = []
        for number, (reader, time, ids) in enumerate(rows):
            clicked = choose(number, ids) if part.endswith("dev") else longest_title(ids)
            shown = " ".join(f"{each}-{int(each == clicked)}" for each in ids)
            read = "sample-cup-1" if reader.endswith("1") else ""
            lines.append(f"{number}\t{reader}\t{time:%m/%d/%Y %I:%M:%S %p}\t{read}\t{shown}\n")
        (folder / part / "behaviors.tsv").write_text("".join(reversed(lines)))
    return folder


def test_one_run_reports_every_ranker_and_predicts_in_file_order(tmp_path, evaluate):
    report, scores = evaluate(write_mind(tmp_path))
    assert list(report["rankers"]) == list(NOTES)
    assert report["gain_over"].keys() == NOTES.keys() - {"default"}
    assert [each["impression_id"] for each in scores] == list(range(59, -1, -1))
    labels = [
        [each == longest_title(ids) for each in ids] for _, _, ids in reversed(lists(START + 5_000, 60))
    ]
    expected = 100 * np.mean(
        [roc_auc_score(*pair) for pair in zip(labels, (each["scores"] for each in scores), strict=True)]
    )
    auc = report["rankers"]["default"]["auc"]
    assert auc["low"] < auc["mean"] == pytest.approx(expected, abs=0.01)
    assert report["gain_over"]["untrained"]["mean"] > 0
    assert {"report.md", "accuracy.png", "breadth.png"} < {
        each.name for each in (tmp_path / "report").iterdir()
    }


def test_changing_later_clicks_changes_no_earlier_score(tmp_path, evaluate):
    def changed(number, ids):
        return shortest_title(ids) if number >= 30 else longest_title(ids)

    before, after = (
        {each["impression_id"]: each["scores"] for each in evaluate(folder, "--only", "default")[1]}
        for folder in (write_mind(tmp_path / "a"), write_mind(tmp_path / "b", changed))
    )
    # Lists are ten seconds apart, so the first changed click is not visible before list 37.
    assert all(before[number] == after[number] for number in range(37))
    assert all(before[number] != after[number] for number in range(50, 60))


def test_unlabelled_ebnerd_with_no_training_part_gets_predictions(tmp_path, evaluate):
    numbers = {each["id"]: number for number, each in enumerate(SAMPLE_ARTICLES)}
    rows = lists(START, 5)
    tables = {
        "articles": [
            {"article_id": numbers[each["id"]], "title": each["title"], "subtitle": None, "category": 1}
            | {"subcategory": [4], "published_time": rows[0][1], "sentiment_label": "Neutral"}
            for each in SAMPLE_ARTICLES
        ],
        "test/history": [
            {"user_id": 1, "article_id_fixed": [0, 999], "impression_time_fixed": [rows[0][1]] * 2}
        ],
        "test/behaviors": [
            {
                "impression_id": 0,
                "impression_time": time,
                "user_id": 1,
                "article_ids_inview": [*map(numbers.get, ids), 999],
            }
            for _, time, ids in rows
        ],
    }
    (tmp_path / "test").mkdir()
    for name, content in tables.items():
        parquet.write_table(pa.Table.from_pylist(content), tmp_path / f"{name}.parquet")
    report, scores = evaluate(tmp_path)
    assert (report["layout"], report["rankers"]) == ("EB-NeRD", {})
    assert [len(each["scores"]) for each in scores] == [6] * 5
    assert read_dataset(tmp_path).articles["0"].published_at == rows[0][1]


def test_an_operators_log_is_tested_on_its_latest_lists(tmp_path, evaluate):
    (tmp_path / "articles.json").write_text(json.dumps(SAMPLE_ARTICLES))
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, traffic(START, 100))))
    report, scores = evaluate(tmp_path, "--only", "click-rate")
    assert [each["impression_id"] for each in scores] == list(range(81, 101))
    assert report["rankers"]["click-rate"]["auc"]["low"] > 50


def test_a_wrong_folder_line_or_name_gets_a_plain_error(tmp_path):
    def error(*options):
        result = CliRunner().invoke(app, ["eval", "ranking", str(tmp_path), *options])
        assert result.exit_code == 2
        return result.output

    assert "holds neither MIND" in error()
    assert "no ranker best" in error("--only", "best")
    (write_mind(tmp_path) / "MINDsmall_dev/behaviors.tsv").write_text("\n1\tU1\tyesterday\t\tN1-1\n")
    assert "behaviors.tsv, line 2" in error()


def test_numpy_serves_the_dual_level_model_that_torch_trained(tmp_path, cache):
    dataset = read_dataset(write_mind(tmp_path))
    field = Field(dataset, embed_all(CachedEncoder(Settings().encoder_model, cache), dataset.articles), {})
    tower = fit_tower(DualLevel, field.corpus, field.examples * 10)
    scorer = DualLevelScorer({name: 1 * value.numpy() for name, value in tower.state_dict().items()})
    replayed = list(replay(dataset.log, field.entries, dataset.train))
    in_torch = tower_scores(tower, field.corpus, [field.corpus.example(*each) for each in replayed])
    in_numpy = [scorer.score(evidence) for _, evidence in replayed]
    assert np.concatenate(in_numpy) == pytest.approx(np.concatenate(in_torch), abs=1e-4)


def test_fine_tuning_saves_an_encoder_that_differs_a_little(tmp_path, cache, encoder):
    command = [
        "train",
        "encoder",
        write_mind(tmp_path, train=16),
        "--out",
        tmp_path / "tuned",
        "--cache",
        cache,
    ]
    assert CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).exit_code == 0
    before, after = (
        encoder.encode(["Cup final"]),
        type(encoder)(str(tmp_path / "tuned")).encode(["Cup final"]),
    )
    assert before[0] @ after[0] > 0.9
    assert not np.array_equal(before, after)


def test_other_languages_get_the_multilingual_encoder_unless_one_is_set():
    danish = {"a": Article(id="a", title="Regeringen vil give flere penge til skolerne i år")}
    assert choose_encoder(Settings(), danish) == MULTILINGUAL
    assert choose_encoder(Settings(encoder_model="mine"), danish) == "mine"


def test_metrics_match_worked_examples():
    scores, labels = np.arange(12.0, 0, -1), np.isin(np.arange(12), [1, 6])
    found = dict(zip(metrics.ACCURACY, metrics.accuracy(scores, labels, np.arange(12)), strict=True))
    assert found["ndcg@5"] == pytest.approx(ndcg_score([labels], [scores], k=5))
    assert [found[name] for name in ("mrr", "recall@5", "recall@10", "hit@5", "precision@5")] == [
        0.5,
        0.5,
        1,
        1,
        0.2,
    ]
    assert metrics.diversity(np.array([0.5, 0.5, 0, 0])) == pytest.approx(0.5)
    assert metrics.personalization(np.array([0.5, 0.5]), np.array([1.0, 0])) == pytest.approx(1 / 3)


def test_repeating_a_readers_lists_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=(400, 1))
    [once], [repeated] = bootstrap(values, range(400)), bootstrap(np.tile(values, (9, 1)), [*range(400)] * 9)
    assert repeated == pytest.approx(once)
    assert once.high - once.low == pytest.approx(2 * 1.96 / 20, rel=0.15)
