"""One run: the teacher's narratives, SFT, the student's replies, UIFT, and the trial for promotion."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from statistics import fmean
from typing import Any

import torch
from safetensors.numpy import save

from newsweave.config.settings import Settings
from newsweave.fusion.generator.brief import KEEP, PROMPT, Brief
from newsweave.models.adapters import adapter_tensors, with_new_adapter
from newsweave.models.headlines.proposer import Encode
from newsweave.models.llm import Reply, load_llm
from newsweave.models.prompts import prompt_version
from newsweave.models.tuned_llm import TunedLlm
from newsweave.registry.notes import with_notes, without_notes
from newsweave.registry.weights import Tensors
from newsweave.trainer.fitting import Stage, fit, in_batches
from newsweave.trainer.generator.losses import Contest, ranks_of, reply_scores, uift_loss
from newsweave.trainer.generator.replies import replies_of
from newsweave.trainer.generator.rewards import Outcome, Referee, claims
from newsweave.trainer.generator.teachers import Edition, from_editor, from_llm, teacher_settings
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.worklog import Worklog, remembered_entailment

log = logging.getLogger(__name__)
BATCH_SIZE = 4
SFT_RATE, UIFT_RATE = 2e-3, 1e-3
HELD_OUT_SHARE = 0.1
MODULES = ["q_proj", "v_proj", "o_proj"]
# Only the top layers learn, which spares most of the backward pass. TGI wants weights for all of them.
TRAINED_SHARE = 1 / 3


@dataclass(frozen=True)
class Example:
    """With no `edition`, the teacher is an LLM."""

    brief: Brief
    edition: Edition | None = None


def train_generator(
    examples: Sequence[Example], live: Tensors | None, encode: Encode, settings: Settings, worklog: Worklog
) -> tuple[Tensors, Candidate]:
    """The adapter after SFT, and after UIFT. The last tenth of the examples is held out to judge it."""
    cut = len(examples) - max(1, int(HELD_OUT_SHARE * len(examples)))
    briefs, held_out = ([each.brief for each in part] for part in (examples[:cut], examples[cut:]))
    referee = Referee(encode, remembered_entailment(settings.checker_model, worklog), settings)
    taught = _taught(examples[:cut], referee, worklog)
    reworded = sum(
        len(claims(each, Reply(answer, "", False))) for each, answer in zip(briefs, taught, strict=True)
    )
    log.info("%d examples, in which the teacher rewords %d sentences", len(briefs), reworded)

    student = _Student(settings.llm_model, worklog)
    lessons = [student.contest(each, [answer], [0]) for each, answer in zip(briefs, taught, strict=True)]
    sft = student.learn("sft", lessons, SFT_RATE)

    contests = []
    for brief, answer, own in zip(briefs, taught, replies_of("", sft, briefs, worklog), strict=True):
        texts = _rivals(brief, answer, own)
        outcomes = referee.judge(brief, [Reply(text, "", cut_off=False) for text in texts])
        ranks = ranks_of([each.reward for each in outcomes], [each.faithful for each in outcomes])
        contests.append(student.contest(brief, texts, ranks))
    uift = student.learn("uift", contests, UIFT_RATE)

    answers = zip(
        *(replies_of(settings.llm_model, each, held_out, worklog) for each in (uift, live)), strict=True
    )
    new, old = zip(*map(referee.judge, held_out, answers), strict=True)
    return sft, trial(uift, new, old)


def trial(adapter: Tensors, new: Sequence[Outcome], old: Sequence[Outcome]) -> Candidate:
    """Passes only if Win Rate rises and consistency does not fall."""
    scores = {"judged": float(len(new))}
    for prefix, outcomes in (("", new), ("live_", old)):
        scores[f"{prefix}win_rate"] = round(100 * fmean(each.wins for each in outcomes), 2)
        scores[f"{prefix}consistency"] = round(100 * fmean(each.faithful for each in outcomes), 2)
    passed = (
        scores["win_rate"] > scores["live_win_rate"] and scores["consistency"] >= scores["live_consistency"]
    )
    return Candidate(adapter, scores, passed)


def _taught(examples: Sequence[Example], referee: Referee, worklog: Worklog) -> list[str]:
    settings = teacher_settings(referee.settings)
    llm = cache(lambda: load_llm(settings))

    def teach(example: Example) -> str:
        if example.edition:
            return from_editor(example.brief, example.edition, referee.entailment, referee.settings)
        return from_llm(example.brief, llm(), referee.entailment, settings)

    def key(example: Example) -> str:
        return str((settings.llm_model, example.brief.messages, example.edition))

    return worklog.map("teacher", lambda batch: list(map(teach, batch)), examples, key, batch=1)


def _rivals(brief: Brief, taught: str, own: Reply) -> list[str]:
    """The paper's three: teacher, focal text and student. Before them, the ranker's own choice."""
    focal = brief.answer({passage.text: KEEP for passage in brief.references[0].passages})
    return list(dict.fromkeys([brief.rankers_answer(), taught, focal, "\n".join(own.lines)]))


class _Student:
    def __init__(self, base: str, worklog: Worklog) -> None:
        self._llm = TunedLlm(base)
        self._folder = worklog.folder
        self._last = base
        self._model = with_new_adapter(self._llm.model, MODULES, "CAUSAL_LM")
        layers = self._llm.model.get_decoder().layers
        layers[: int(len(layers) * (1 - TRAINED_SHARE))].requires_grad_(False)

    def contest(self, brief: Brief, replies: Sequence[str], ranks: list[int]) -> Contest:
        return Contest(
            self._llm.prompt_tokens(brief.messages), list(map(self._llm.reply_tokens, replies)), ranks
        )

    def learn(self, stage: str, contests: Sequence[Contest], rate: float) -> Tensors:
        """An adapter's name comes from its weights, so a server cannot hold others under it."""
        batches = in_batches(contests, BATCH_SIZE, 1, lambda contest: len(contest.prompt))
        fit(self._model, batches, self._loss, Stage(stage, rate, self._folder, self._last))
        tensors = adapter_tensors(self._model, self._llm.name)
        self._last = f"newsweave-{stage}-{sha256(save(without_notes(tensors))).hexdigest()[:10]}"
        return with_notes(tensors, name=self._last, prompt=prompt_version(*PROMPT))

    def _loss(self, model: Any, batch: list[Contest]) -> torch.Tensor:
        scores = reply_scores(model, batch, self._model.device)
        return torch.stack(
            [uift_loss(row, each.ranks) for row, each in zip(scores, batch, strict=True)]
        ).mean()
