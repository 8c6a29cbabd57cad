from math import log
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModelForCausalLM

from newsweave.trainer.generator.losses import Contest, ranks_of, reply_scores, uift_loss
from newsweave.trainer.generator.rewards import Outcome
from newsweave.trainer.generator.training import trial


def test_a_replys_score_is_its_mean_log_probability():
    def model(input_ids, logits_to_keep, **_):
        return SimpleNamespace(
            logits=torch.tensor([1 / 2, 1 / 4, 1 / 8, 1 / 8]).log().expand(1, logits_to_keep, 4)
        )

    [scores] = reply_scores(model, [Contest([3, 3], [[0, 2], [1, 1, 0]], [0, 1])], "cpu")
    assert scores.tolist() == pytest.approx([-(1 + 3) / 2 * log(2), -(2 + 2 + 1) / 3 * log(2)])


def test_replies_that_share_a_row_score_as_they_would_alone(tiny_llm):
    model = AutoModelForCausalLM.from_pretrained(tiny_llm)
    contests = [
        Contest([5, 6, 7, 8], [[9, 10], [11], [9, 12, 13]], [0, 1, 2]),
        Contest([20, 21], [[22, 23]], [0]),
    ]
    for contest, scores in zip(contests, reply_scores(model, contests, "cpu"), strict=True):
        for reply, score in zip(contest.replies, scores, strict=True):
            labels = torch.tensor([[-100] * len(contest.prompt) + reply])
            alone = model(torch.tensor([contest.prompt + reply]), labels=labels).loss
            assert score.item() == pytest.approx(-alone.item(), abs=1e-4)


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ([0, 1, 2], 0.5),  # In order already: the likelihood term alone.
        ([2, 1, 0], 0.5 + 1.5 + 1.0 + 2.0),
        ([1, 0, 2], 0.5 + 1.0),
        ([2, 0, 0], 0.5 + 1.5 + 1.0),  # A tie is no contest.
    ],
)
def test_the_loss_is_each_lead_of_a_worse_reply_plus_the_best_ones_surprise(ranks, expected):
    assert uift_loss(torch.tensor([-0.5, -1.0, -2.0]), ranks).item() == pytest.approx(expected)


def test_a_reply_that_fails_the_check_is_last_however_well_it_pleases():
    assert ranks_of([0.9, 0.1, 0.3, 0.3], [False, True, True, True]) == [4, 2, 0, 0]


@pytest.mark.parametrize(
    ("wins", "faithful", "passed"), [(True, True, True), (False, True, False), (True, False, False)]
)
def test_promotion_needs_more_wins_and_no_less_consistency(wins, faithful, passed):
    assert trial({}, [Outcome(0, wins, faithful)], [Outcome(0, False, True)]).passed is passed
