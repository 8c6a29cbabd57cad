from collections import Counter

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import select

from newsweave.config.errors import SetupError, Unavailable
from newsweave.models.llm import BudgetSpent
from newsweave.runtime import jobs
from newsweave.runtime.dead_letters import redrive
from newsweave.runtime.jobs import Job, JobKind, Kind
from newsweave.runtime.shares import SHARES
from newsweave.runtime.worker import Worker
from newsweave.storage.tables.runtime import dead_letters, sequences
from tests.support.llm import ScriptedLlm


def enqueue(database, *wanted):
    with database.transaction() as tx:
        jobs.enqueue(tx, wanted)


def drain(database, budget=100, also=lambda tx, job: None):
    done = []

    def run(tx, job, llm):
        llm.chat([], 1)
        also(tx, job)
        done.append(job.subject)

    worker = Worker(database, [JobKind(kind, run) for kind in Kind], lambda: ScriptedLlm(""), budget)
    while worker.step():
        pass
    return done


def test_the_most_wanted_job_of_a_kind_comes_first(database):
    enqueue(database, Job(Kind.NARRATIVE, "once", demand=1.5), Job(Kind.NARRATIVE, "twice", demand=1))
    enqueue(database, Job(Kind.NARRATIVE, "twice", demand=1))
    assert drain(database) == ["twice", "once"]


def test_kinds_share_the_workers_time_and_one_that_was_idle_saves_none_up(database, clock):
    seconds, spent = {Kind.NARRATIVE: 5, Kind.THEMES: 1}, Counter()

    def run(tx, job, llm):
        clock.now += seconds[job.kind]
        spent[job.kind] += seconds[job.kind]

    worker = Worker(database, [JobKind(kind, run) for kind in Kind], lambda: ScriptedLlm(""), 100)
    for kind in seconds:
        enqueue(database, *(Job(kind, str(n)) for n in range(100)))
        spent.clear()
        assert all(worker.step() for _ in range(45))
    wanted = SHARES[Kind.NARRATIVE] / SHARES[Kind.THEMES]
    assert spent[Kind.NARRATIVE] / spent[Kind.THEMES] == pytest.approx(wanted, rel=0.2)


def test_narratives_do_not_spend_the_half_of_the_budget_that_the_others_may(database):
    enqueue(database, *(Job(Kind.NARRATIVE, f"story {n}") for n in range(3)))
    drain(database, budget=4)
    enqueue(database, Job(Kind.THEMES, "first", demand=1), Job(Kind.THEMES, "second"))
    assert drain(database, budget=4) == ["first"]


def test_a_kind_with_too_many_jobs_loses_its_least_wanted(any_database, clock, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_OF_A_KIND", 2)
    enqueue(any_database, Job(Kind.PROFILE, "forgotten", demand=9))
    clock.now += jobs.LIFE_SECONDS
    enqueue(any_database, *(Job(Kind.NARRATIVE, str(n), demand=n) for n in range(5)), Job(Kind.THEMES, "0"))
    with any_database.transaction() as tx:
        jobs.expire(tx)
    assert sorted(drain(any_database)) == ["0", "3", "4"]


def test_themes_cannot_spend_the_narratives_half_of_the_budget(database, clock):
    enqueue(database, *(Job(Kind.THEMES, f"article {n}") for n in range(4)))
    assert len(drain(database, budget=4)) == 2
    enqueue(database, *(Job(Kind.NARRATIVE, f"story {n}", demand=-n) for n in range(3)))
    assert drain(database, budget=4) == ["story 0", "story 1"]
    clock.now += 3600
    assert drain(database, budget=100)[0] == "story 2"


def test_a_call_to_a_jobs_own_model_shows_in_the_metrics(database):
    def counted():
        return REGISTRY.get_sample_value("newsweave_llm_calls_total", {"kind": "headline"}) or 0

    before = counted()
    with database.transaction() as tx:
        jobs.charge(tx, Kind.HEADLINE)
    assert counted() == before + 1


def test_a_job_of_several_calls_stops_at_the_budget(database):
    def run(tx, job, llm):
        with pytest.raises(BudgetSpent):
            for _ in range(5):
                llm.chat([], 1)

    llm = ScriptedLlm("")
    enqueue(database, Job(Kind.NARRATIVE, "story"))
    Worker(database, [JobKind(Kind.NARRATIVE, run)], lambda: llm, 3).step()
    assert len(llm.prompts) == 3


def test_a_dead_workers_job_passes_on_when_its_lease_ends(database, clock):
    enqueue(database, Job(Kind.THEMES, "article"))
    with database.transaction() as tx:
        stale = jobs.lease_next(tx, Kind, 100)
    assert drain(database) == []
    clock.now += jobs.LEASE_SECONDS
    with database.transaction() as tx:
        assert jobs.lease_next(tx, Kind, 100).job == stale.job
        assert not jobs.finish(tx, stale)


def test_a_job_cancelled_while_it_runs_writes_nothing(database):
    def cancelled_meanwhile(tx, job):
        with database.transaction() as other:
            jobs.cancel(other, job.kind, job.subject)
        tx.advance("result")

    enqueue(database, Job(Kind.PROFILE, "reader"))
    drain(database, also=cancelled_meanwhile)
    with database.transaction() as tx:
        assert "result" not in tx.column(select(sequences.c.name))


def test_an_outage_keeps_the_job_and_a_fault_sets_it_aside(database, clock):
    def failing(error):
        def fail(tx, job):
            raise error

        return fail

    enqueue(database, Job(Kind.THEMES, "article"))
    with pytest.raises(Unavailable):
        drain(database, also=failing(Unavailable("down")))
    clock.now += 60
    assert drain(database, also=failing(ValueError("too long"))) == []
    with database.transaction() as tx:
        assert tx.column(select(dead_letters.c.reason)) == ["ValueError: too long"]
        redrive(tx)
    assert drain(database) == ["article"]


def test_a_kind_whose_model_is_missing_does_not_hold_up_the_others(database, clock):
    tried = []

    def run(tx, job, llm):
        tried.append(job.subject)
        if job.kind == Kind.HEADLINE:
            raise SetupError("Cannot download the model")

    enqueue(database, Job(Kind.HEADLINE, "a", demand=2), Job(Kind.HEADLINE, "b"), Job(Kind.THEMES, "article"))
    worker = Worker(database, [JobKind(kind, run) for kind in Kind], lambda: ScriptedLlm(""), 100)
    with pytest.raises(SetupError):
        worker.step()
    assert ([worker.step(), worker.step()], tried) == ([True, False], ["a", "article"])
    clock.now += 600
    with pytest.raises(SetupError):
        worker.step()
