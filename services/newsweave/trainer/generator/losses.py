"""UIFT's objective. With one reply to a prompt it is that of supervised fine-tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

PROMPT, PADDING = -1, -2


@dataclass(frozen=True)
class Contest:
    """The tokens of a prompt and of its replies. A smaller rank is better, and ranks may tie."""

    prompt: list[int]
    replies: list[list[int]]
    ranks: list[int]


def ranks_of(rewards: Sequence[float], faithful: Sequence[bool]) -> list[int]:
    """A reply that rests on no source is last whatever its reward."""
    passed = [reward for reward, passes in zip(rewards, faithful, strict=True) if passes]
    return [
        sum(other > reward for other in passed) if passes else len(rewards)
        for reward, passes in zip(rewards, faithful, strict=True)
    ]


def uift_loss(scores: Tensor, ranks: Sequence[int]) -> Tensor:
    """Equation 7 with its sign put right, plus the likelihood of the best reply, as in RRHF."""
    places = torch.tensor(ranks, device=scores.device)
    is_better = places[:, None] < places[None, :]
    ranking = (scores[None, :] - scores[:, None]).relu()[is_better].sum()
    return ranking - scores[ranks.index(min(ranks))]


def reply_scores(model: Any, contests: Sequence[Contest], device: torch.device) -> list[Tensor]:
    """Equation 6: each reply's log-probability, divided by its length.

    The prompt is most of the work, so a row holds it once and then all its replies, which a mask hides
    from each other. Rows are aligned where the replies start, and only those places get logits.
    """
    start = max(len(each.prompt) for each in contests) - 1
    width = max(sum(map(len, each.replies)) for each in contests)
    rows = torch.tensor([_row(each, start, width) for each in contests], device=device)
    tokens, positions, owners, targets = rows.unbind(-1)
    seen, seeing = owners[:, None, :], owners[:, :, None]
    mask = ((seen == PROMPT) | (seen == seeing)).tril()[:, None]
    output = model(
        input_ids=tokens, position_ids=positions, attention_mask=mask, logits_to_keep=width, use_cache=False
    )
    chances = output.logits.float().log_softmax(-1).gather(-1, targets[:, start:, None]).squeeze(-1)
    return [
        torch.stack([row[whose == number].mean() for number in range(len(contest.replies))])
        for contest, row, whose in zip(contests, chances, owners[:, start:], strict=True)
    ]


def _row(contest: Contest, start: int, width: int) -> list[tuple[int, int, int, int]]:
    """Each place's token, position, owner and next token. Every reply has its own last prompt token."""
    *shared, last = contest.prompt
    padding = [(0, 0, PADDING, 0)]
    row = padding * (start - len(shared)) + [(token, at, PROMPT, 0) for at, token in enumerate(shared)]
    for number, reply in enumerate(contest.replies):
        steps = enumerate(zip([last, *reply], reply, strict=False), start=len(shared))
        row += [(token, at, number, target) for at, (token, target) in steps]
    return row + padding * (start + width - len(row))
