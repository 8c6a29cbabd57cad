"""One run: the teacher's narratives, SFT, the student's replies, UIFT, and the trial for promotion."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from newsweave.config.settings import Settings
from newsweave.fusion.generator.brief import Brief
from newsweave.fusion.writing import Writer
from newsweave.models.analyser import load_analyser
from newsweave.models.llm import Reply, load_llm
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Encode
from newsweave.trainer.generator.losses import ranks_of
from newsweave.trainer.generator.replies import replies_of
from newsweave.trainer.generator.rewards import Outcome, Referee
from newsweave.trainer.generator.student import Student
from newsweave.trainer.generator.teachers import Edition, from_editor, from_llm, teacher_settings
from newsweave.trainer.recipe import Candidate
from newsweave.trainer.worklog import Worklog, remembered_checker

log = logging.getLogger(__name__)
SFT_RATE, UIFT_RATE = 2e-3, 1e-3
HELD_OUT_SHARE = 0.1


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
    referee = Referee(encode, settings)
    taught = _taught(examples[:cut], referee, worklog)
    log.info("%d examples", len(briefs))

    student = Student(settings.llm_model, worklog.folder)
    lessons = [student.contest(each, [answer], [0]) for each, answer in zip(briefs, taught, strict=True)]
    sft = student.learn("sft", lessons, SFT_RATE)

    contests = []
    for brief, answer, own in zip(briefs, taught, replies_of(settings, sft, briefs, worklog), strict=True):
        texts = _rivals(brief, answer, own)
        outcomes = referee.judge(brief, [Reply(text, "", cut_off=False) for text in texts])
        ranks = ranks_of([each.reward for each in outcomes], [each.faithful for each in outcomes])
        contests.append(student.contest(brief, texts, ranks))
    uift = student.learn("uift", contests, UIFT_RATE)

    answers = zip(*(replies_of(settings, each, held_out, worklog) for each in (uift, live)), strict=True)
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
    checker = remembered_checker(settings, worklog)
    writer = cache(lambda: Writer(load_llm(settings), checker, load_analyser(settings), settings))

    def teach(example: Example) -> str:
        if example.edition:
            return from_editor(example.brief, example.edition)
        return from_llm(example.brief, writer())

    def key(example: Example) -> str:
        teacher = settings.llm_model, settings.llm_url, settings.checker_model
        return str((*teacher, example.brief.messages, example.edition))

    return worklog.map("teacher", lambda batch: list(map(teach, batch)), examples, key, batch=1)


def _rivals(brief: Brief, taught: str, own: Reply) -> list[str]:
    """The paper's three: teacher, focal text and student. Before them, the ranker's own choice."""
    focal = brief.answer([passage.text for passage in brief.references[0].passages])
    return list(dict.fromkeys([brief.rankers_answer(), taught, focal, "\n".join(own.lines)]))
