import json

from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.config.settings import Settings
from newsweave.evaluation.generator.cases import Population
from newsweave.evaluation.generator.experiments import Court
from newsweave.trainer.generator import replies
from newsweave.trainer.worklog import Worklog
from tests.support.ferry import ARREST, FIRE, RESCUE
from tests.support.system import SAMPLE_ARTICLES


def test_the_evaluation_keeps_its_readers_apart_and_runs_every_experiment(tmp_path, tiny_llm, monkeypatch):
    ids, mind = [each["id"] for each in SAMPLE_ARTICLES], tmp_path / "mind"
    for part, readers in (("train", range(6)), ("dev", range(5, 8))):
        (mind / part).mkdir(parents=True)
        news = (f"{each['id']}\tnews\t\t{each['title']}\t\n" for each in SAMPLE_ARTICLES)
        (mind / part / "news.tsv").write_text("".join(news))
        shown = f"{ids[-1]}-1 {ids[-2]}-0"
        lists = (f"{n}\tU{n}\t11/11/2019 9:05:58 AM\t{' '.join(ids[n : n + 5])}\t{shown}\n" for n in readers)
        (mind / part / "behaviors.tsv").write_text("".join(lists))
    (stories := tmp_path / "neus" / "val.jsonl").parent.mkdir()
    stories.write_text("\n".join(json.dumps({"articles": [RESCUE, FIRE, ARREST]}) for _ in range(2)))
    settings = Settings(llm_model=tiny_llm)

    population = Population(mind, settings, tmp_path)
    parts = population.for_judge, population.for_training, population.for_test
    assert [[each.reader_id[1] for each in part] for part in parts] == [list("024"), list("135"), list("67")]

    own, other = population.cases(stories, population.for_test, 2)
    swapped = Court.of(population, Worklog(tmp_path)).rebriefed(own, own.brief.references, other)
    assert (swapped.brief.audience, swapped.brief.messages) == (own.brief.audience, other.brief.messages)

    monkeypatch.setattr(replies, "MAX_TOKENS", 2)
    command = f"eval narratives {tmp_path} --generator 0 --ablations 1 --cache {tmp_path}"
    variables = {"NEWSWEAVE_LLM_MODEL": tiny_llm, "NEWSWEAVE_DATA_DIR": str(tmp_path / "data")}
    printed = CliRunner().invoke(app, command, env=variables, catch_exceptions=False).stdout
    writers, gains, variants = printed.strip().split("\n\n")
    assert "| base | 2 |" in writers
    assert "| extractive | 2 | 0.0 (0.0 to 0.0) |" in gains  # A reply that chooses nothing changes nothing.
    assert all(
        f"| {name} |" in variants
        for name in ("written for another reader", "cosine 0.8 or more", "6 sources")
    )
