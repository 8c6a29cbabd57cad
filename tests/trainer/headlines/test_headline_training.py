import json
from itertools import product

import pytest
import torch
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration
from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.cli.stories import Models
from newsweave.config.settings import Settings
from newsweave.models.headlines.network import END, PAD, START, PointerNetwork
from newsweave.models.headlines.pointer import PointerWriter
from newsweave.models.headlines.proposer import Assignment
from newsweave.trainer.headlines import scoring
from newsweave.trainer.headlines.archive import Pair, split
from newsweave.trainer.headlines.fine_tuning import lessons_from
from newsweave.trainer.headlines.pointer_training import policy_loss, support, train_pointer
from newsweave.trainer.headlines.training import suited_kind
from newsweave.trainer.recipes.headlines import RECIPE
from scripts.processes import spare_port
from tests.support.checker import checker

TOWNS = ["Varnholm", "Skarvik", "Lorne", "Nordby", "Aldern", "Brekka", "Tornes", "Ulvik", "Hamar", "Osted"]
PLACES = ["school", "library", "museum", "clinic", "station", "harbour"]
ENGLISH = [
    Pair(
        f"On Monday the {town} council opened a new {place} for the town.",
        f"{town} council opened a new {place}",
    )
    for town, place in product(TOWNS, PLACES)
]
CHINESE = [
    Pair(f"据报道，{town}市今天开放了新{place}。", f"{town}市开放新{place}")
    for town, place in product("甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳", ["学校", "车站", "医院", "公园"])
]


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-t5")
    tokenizer = AutoTokenizer.from_pretrained("google/flan-t5-small")
    tokenizer.save_pretrained(folder)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    torch.manual_seed(0)
    config = T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def newsweave(tmp_path, monkeypatch, encoder, tiny_t5):
    """Runs a command on a file of the given records."""
    monkeypatch.setattr(Models, "_encoder", encoder)
    monkeypatch.setattr(Models, "checker", checker)
    monkeypatch.setattr(scoring, "remembered_checker", lambda *_: checker)
    env = {
        "NEWSWEAVE_DATA_DIR": tmp_path / "data",
        "NEWSWEAVE_CACHE": tmp_path,
        "NEWSWEAVE_HEADLINE_MODEL": tiny_t5,
    }

    def run(command, records):
        (file := tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, records)))
        given = {name: str(value) for name, value in env.items()}
        return CliRunner().invoke(app, [*command.split(), str(file)], env=given, catch_exceptions=False)

    return run


def test_the_policy_loss_favours_the_draw_that_beat_its_articles_mean():
    chances, rewards = torch.tensor([[-1.0, -2.0], [-3.0, -5.0]]), torch.tensor([[0.8, 0.3], [0.4, 0.3]])
    assert policy_loss(chances, rewards).item() == pytest.approx(-(0.2 * -1 + -0.2 * -3) / 4)
    assert support("Council shuts old bridge", "The council closed the old bridge.") == pytest.approx(1 / 3)


def test_the_pointer_mixes_generating_and_copying_as_in_equation_17():
    network = PointerNetwork(words=8, interest_width=2).eval()
    for parameter in network.parameters():
        parameter.data.zero_()
    # All is even: a half of 1/8 for each known word, and a half of 1/4 for each place in the text.
    scores = network(torch.tensor([[5, 8, 5, END, PAD]]), torch.zeros(1, 2), torch.tensor([[5, 8, 6, PAD]]))
    assert scores.exp()[0].tolist() == pytest.approx([1 / 16 + 2 / 8, 1 / 8, 1 / 16, 1])


def test_the_pointer_heeds_the_interest_and_ignores_padding():
    torch.manual_seed(0)
    network, title = PointerNetwork(words=8, interest_width=2).eval(), torch.tensor([[START, 5, 6]])

    def scores(text, interest):
        return network(torch.tensor([text]), torch.tensor([interest]), title)

    assert torch.allclose(scores([5, 6, END], [0.0, 0]), scores([5, 6, END, PAD, PAD], [0.0, 0]), atol=1e-5)
    assert not torch.allclose(scores([5, 6, END], [0.0, 0]), scores([5, 6, END], [1.0, 0]))


def test_the_pointer_learns_chinese_and_copies_a_name_that_it_never_saw(encoder, tmp_path, tiny_t5):
    settings = Settings(headline_model=tiny_t5)
    assert (suited_kind(CHINESE, settings), suited_kind(ENGLISH, settings)) == ("pointer", "pretrained")
    writer = PointerWriter.restored(train_pointer(CHINESE, 20, encoder.encode, tmp_path), encoder.encode)
    assert writer.propose([Assignment("据报道，港市今天开放了新医院。")])[0][0] == "港市开放新医院"


def test_a_writer_is_promoted_only_if_it_beats_the_live_one_and_then_it_writes(newsweave):
    archive = [{"title": each.title, "abstract": each.text} for each in ENGLISH]
    text = "On Monday the Quenby council opened a new museum for the town."
    orders = [
        {"abstract": text, "title": "A day out"},
        {"abstract": text, "title": "Mine", "use": "link"},
        {},
    ]
    before = newsweave("headline", orders)
    assert json.loads(before.stdout.splitlines()[0]) == {"headline": "A day out", "generated": False}

    assert "Version 1 is live" in newsweave("train headlines --kind pointer --epochs 20", archive).stdout
    assert "Version 2 is stored, but not promoted" in newsweave("train headlines", archive).stdout
    after = newsweave("headline", orders)
    written, kept, faulty = map(json.loads, after.stdout.splitlines())
    assert written == {"headline": "Quenby council opened a new museum", "generated": True}
    assert kept == {"headline": "Mine", "generated": False}
    assert "line 3" in faulty["error"] and after.exit_code == 1
    assert "| 2 | 100.0 (100.0 to 100.0) |" in newsweave("eval headlines", archive[:2]).stdout


def test_the_check_is_measured_on_true_titles_and_on_false_ones_made_from_them(newsweave):
    title, text = "Lorne Council Opens 2 Schools", "The council of Lorne opened 2 schools on Monday."
    printed = newsweave("eval headlines --check", [{"title": title, "abstract": text}]).stdout
    assert "| true | 1 | 100.0" in printed
    assert "| another figure | 1 | 0.0" in printed and "| a word's opposite | 1 | 0.0" in printed


def test_a_title_is_taught_in_its_texts_spelling_and_only_if_the_text_bears_it_out():
    text = "Police closed the Old Mill Bridge in Oslo."
    pairs = [Pair(text, "Police Shut Old Mill Bridge In Oslo"), Pair(text, "Why Commuters Are Angry")]
    assert lessons_from(pairs) == [Pair(text, "Police shut Old Mill Bridge in Oslo")]


def test_the_trainer_learns_from_the_stored_articles_and_leaves_no_text_behind(start_system, tiny_t5):
    system = start_system(headline_model=tiny_t5)
    settings, database = system.context.settings, system.context.database
    assert RECIPE.train(settings, database, None) is None
    system.publish(*({"title": each.title, "abstract": each.text} for each in ENGLISH))
    assert RECIPE.train(settings, database, None).scores["judged"] == 6
    assert not list(settings.data_dir.glob("*-training"))


def test_an_outside_llm_is_not_tried_on_text_that_may_not_leave(newsweave, monkeypatch):
    monkeypatch.setenv("NEWSWEAVE_LLM_URL", f"http://127.0.0.1:{spare_port()}")
    result = newsweave("eval headlines --llm", [{"title": "Mine", "abstract": "Ours.", "outside_llm": False}])
    assert (result.exit_code, "has no article" in result.stderr) == (2, True)


def test_too_small_an_archive_is_refused(newsweave):
    result = newsweave("train headlines", [{"title": "A title", "abstract": "A text."}] * 99)
    assert (result.exit_code, "found 1" in result.stderr) == (2, True)


def test_no_text_is_both_learned_and_held_out():
    learned, held_out = split(ENGLISH * 2)
    assert (len(learned), len(held_out), len({*learned, *held_out})) == (54, 6, 60)
