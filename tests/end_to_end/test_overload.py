"""The installed command under more concurrent requests than it can handle."""

from benchmarks.cluster.overload import embedded_overload_run


def test_overload_gets_429_and_what_got_202_is_counted_once(tmp_path):
    report = embedded_overload_run(tmp_path, clients=48, seconds=0)
    seen = {" ".join(answer.split()[:2]) for answer in report["answers"]}
    assert seen == {"articles 202", "articles 429", "events 202", "events 429", "feeds 200"}
    assert not any(report["discrepancies"].values()), report
