import json
import threading
from contextlib import contextmanager, suppress

import pytest
from sqlalchemy import func, select

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.runtime import jobs
from newsweave.runtime.job_calls import OwnLlm
from newsweave.runtime.jobs import Job, JobKind, Kind
from newsweave.runtime.throttle import Throttle
from newsweave.runtime.worker import Worker, build_worker
from newsweave.storage.tables import runtime as tables
from scripts.processes import spare_port
from tests.support.llm import ScriptedLlm
from tests.support.processes import stub_server
from tests.support.system import eventually

NEWS = 200, {}, json.dumps({"choices": [{"message": {"content": "News."}}]}).encode()


def ask(tx, job, llm):
    if job.subject != "settled":
        llm.chat([{"role": "user", "content": f"{job.subject} secret"}], 5)


ASKING = [JobKind(Kind.NARRATIVE, ask)]


def enqueue(database, *subjects):
    """The most wanted first."""
    with database.transaction() as tx:
        jobs.enqueue(tx, [Job(Kind.NARRATIVE, str(each), demand=-at) for at, each in enumerate(subjects)])


def read(database, column):
    with database.transaction() as tx:
        return tx.column(select(column))


def remote_worker(database, url, **settings):
    return build_worker(Settings(llm_url=url, llm_model="writer", **settings), database, ASKING)


@contextmanager
def running(worker):
    thread = worker.start(stopping := threading.Event())
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def test_requests_are_in_flight_together_and_hold_no_connection(database):
    connections = []
    together = threading.Barrier(8, lambda: connections.append(database.engine.pool.checkedout()), 20)

    def answer(*_):
        together.wait()
        return NEWS

    enqueue(database, *range(16))
    with stub_server(answer) as url, running(remote_worker(database, url, llm_concurrency=8)):
        eventually(lambda: not read(database, tables.jobs.c.subject))
    assert len(connections) == 2
    assert max(connections) <= 2  # This test's own, and the dispatcher's.


def test_two_workers_give_the_budget_to_the_most_wanted_and_never_pass_it(any_database):
    asked = []

    def answer(_, body):
        asked.append(int(json.loads(body)["messages"][0]["content"].split()[0]))
        return NEWS

    enqueue(any_database, *range(40))
    with stub_server(answer) as url:
        first, second = (remote_worker(any_database, url, llm_calls_per_hour=10) for _ in range(2))
        with running(first), running(second):
            eventually(lambda: len(read(any_database, tables.jobs.c.subject)) == 30)
    assert sorted(asked) == list(range(10))


@pytest.mark.parametrize("status", [200, 400, 500])
def test_a_faulty_server_shows_spends_the_budget_and_is_never_quoted(database, caplog, status):
    asked = []

    def quote(_, body):
        asked.append(body)
        return status, {}, json.dumps({"error": json.loads(body)["messages"]}).encode()

    enqueue(database, *range(5), "settled", *range(5, 20))
    with stub_server(quote) as url:
        worker = remote_worker(database, url, llm_calls_per_hour=8)
        for _ in range(20):
            with suppress(Unavailable):
                worker.step()
            assert worker.state.startswith("unavailable: The LLM server")
    reasons = read(database, tables.dead_letters.c.reason)
    assert (len(asked), len(reasons)) == (8, 3 if status == 400 else 0)
    assert "secret" not in f"{worker.state} {reasons} {caplog.text}"


def test_a_librarys_error_that_quotes_the_prompt_is_not_repeated(database, caplog):
    def fail():
        raise RuntimeError("Cannot read: secret")

    enqueue(database, "story")
    worker = Worker(database, ASKING, lambda: ScriptedLlm(fail), 10)
    worker.step()
    assert read(database, tables.dead_letters.c.reason) == ["PromptRefused: The LLM failed with RuntimeError"]
    assert "secret" not in worker.state + caplog.text


def test_a_jobs_own_model_spends_the_budget_and_a_job_that_runs_out_waits(database):
    adapter, base = ScriptedLlm("News."), ScriptedLlm("News.")

    def ask_both(tx, job, llm):
        ask(tx, job, OwnLlm(adapter))
        ask(tx, job, llm)

    enqueue(database, "first", "second")
    worker = Worker(database, [JobKind(Kind.NARRATIVE, ask_both)], lambda: base, 3)
    assert [worker.step() for _ in range(3)] == [True, True, False]
    assert (len(adapter.prompts), len(base.prompts)) == (2, 1)
    assert (read(database, tables.jobs.c.subject), read(database, tables.dead_letters.c.id)) == (
        ["second"],
        [],
    )


def test_a_server_that_cannot_be_reached_costs_none_of_the_budget(database):
    enqueue(database, "story")
    with pytest.raises(Unavailable):
        remote_worker(database, f"http://127.0.0.1:{spare_port()}").step()
    assert read(database, func.sum(tables.llm_usage.c.calls)) == [0]


def test_retry_after_holds_back_every_job(database, monkeypatch):
    pauses = []
    monkeypatch.setattr(Throttle, "pause", lambda _, now, seconds: pauses.append(seconds))
    enqueue(database, "story")
    with stub_server(lambda *_: (429, {"Retry-After": "90"}, b"")) as url, pytest.raises(Unavailable):
        remote_worker(database, url).step()
    assert max(pauses) == 90


def test_the_throttle_pauses_halves_at_a_failure_and_grows_back():
    throttle = Throttle(8)
    throttle.failed()
    throttle.pause(100, 90)
    assert [throttle.allows(0, 189), throttle.allows(3, 190), throttle.allows(4, 190)] == [False, True, False]
    for _ in range(100):
        throttle.succeeded()
    assert [throttle.allows(7, 190), throttle.allows(8, 190)] == [True, False]


def test_a_slow_job_keeps_its_lease(database, clock):
    asked, answer = threading.Event(), threading.Event()
    llm = ScriptedLlm(lambda: str((asked.set(), answer.wait(20))))
    enqueue(database, "story")
    with running(Worker(database, ASKING, lambda: llm, 10)):
        asked.wait(20)
        clock.now += jobs.LEASE_SECONDS - 1
        eventually(lambda: read(database, tables.jobs.c.not_before)[0] > clock.now + 60, 20)
        answer.set()
        eventually(lambda: not read(database, tables.jobs.c.subject))
