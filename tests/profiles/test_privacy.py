from sqlalchemy import func, select

from newsweave.profiles.retention import expire
from newsweave.storage.tables import all_tables
from newsweave.storage.tables.profiles import counters, interactions, interests, readers


def trending_clicks(system):
    with system.context.database.transaction() as tx:
        return tx.value(select(func.sum(counters.c.readers)))


def test_one_reader_adds_one_click_to_trending_however_they_try(system):
    for attempt in range(3):
        clicks = [
            {"id": f"{attempt}-{n}", "type": "click", "reader_id": "ada", "article_id": "a"} for n in range(5)
        ]
        system.post("/v1/events", clicks)
        if attempt:
            system.http.delete("/v1/readers/ada")
    assert trending_clicks(system) == 1
    system.click("bo", "a")
    assert trending_clicks(system) == 2


def test_an_export_holds_one_readers_data_and_nobody_elses(sample):
    sample.click("ada", "sample-cup-1")
    sample.click("someone-else", "sample-bank-1")
    sample.http.put("/v1/readers/ada/interests", json={"interests": ["chess"]})
    sample.feed("ada")
    sample.settle()
    tables = sample.get("/v1/readers/ada/export")["tables"]
    assert [row["article_id"] for row in tables["history"]] == ["sample-cup-1"]
    assert tables["interests"][0]["phrases"] == ["chess"]
    assert tables["demand"]
    assert "someone-else" not in str(tables)


def test_a_readers_data_is_kept_for_its_time_from_arrival(system):
    def rows_after(days):
        system.clock.now += days * 86_400
        with system.context.database.transaction() as tx:
            expire(system.context.settings, tx)
            return [len(tx.rows(select(table))) for table in (counters, interactions, interests, readers)]

    system.http.put("/v1/readers/ada/interests", json={"interests": ["chess"]})
    system.settle()
    system.clock.now += 50 * 86_400
    system.click("ada", "a", time="2001-01-01T00:00:00Z")
    assert [rows_after(89), rows_after(2)] == [[1, 1, 1, 1], [0, 0, 0, 0]]


def test_an_active_readers_old_clicks_go_and_the_log_keeps_only_marks_after_training(system):
    system.click("ada", "old")
    system.clock.now += 60 * 86_400
    system.click("ada", "new")
    system.clock.now += 31 * 86_400
    with system.context.database.transaction() as tx:
        while expire(system.context.settings, tx):
            pass
    system.click("ada", "new")
    tables = system.get("/v1/readers/ada/export")["tables"]
    assert [(row["article_id"], row["clicks"]) for row in tables["history"]] == [("new", 1)]
    assert tables["interactions"] == []


def test_one_reader_can_fill_neither_the_disk_nor_trending(system):
    lists = [[f"{page}-{number}" for number in range(1_000)] for page in range(60)]
    shown = [{"type": "impression", "reader_id": "bot", "article_ids": each} for each in lists]
    system.post("/v1/events", shown)
    system.post("/v1/events", [each | {"type": "click"} for each in (*shown[:2], *shown[:2])])
    tables = system.get("/v1/readers/bot/export")["tables"]
    assert (len(tables["history"]), len(tables["interactions"])) == (1_000, 20)
    assert 0 < len(tables["shown"]) < 20
    assert trending_clicks(system) == 1_000


def test_the_database_stops_growing_once_retention_sets_in(start_system):
    system, rows = start_system(reader_retention_days=2), []
    for day in range(12):
        readers = [f"{day}-{number}" for number in range(300)] + ["regular"] * 300
        system.post(
            "/v1/events", [{"type": "click", "reader_id": r, "article_id": f"a{day}"} for r in readers]
        )
        system.clock.now += 86_400
        with system.context.database.transaction() as tx:
            system.embedded.runner.trim(tx)
            expire(system.context.settings, tx)
            rows.append(sum(tx.value(select(func.count()).select_from(each)) for each in all_tables()))
    assert rows[4] == rows[-1]
