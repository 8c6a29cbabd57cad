import os
from functools import partial

import pytest

from newsweave.ingest import parsing
from newsweave.ingest.formats import TooManyItems, read_articles
from newsweave.ingest.parsing import TooCostly, parse
from tests.ingest.test_subscriptions import HARBOUR, rss


def test_a_document_is_read_in_another_process_as_it_would_be_here():
    assert parse(eval, b"__import__('os').getpid()") != os.getpid()
    assert parse(read_articles, rss(HARBOUR)) == read_articles(rss(HARBOUR))
    with pytest.raises(TooManyItems):
        parse(partial(read_articles, max_items=0), rss(HARBOUR))


@pytest.mark.parametrize(
    "work",
    [b"__import__('re').match('(a*)*b', 'a' * 99)", b"bytearray(2**31)", b"__import__('os')._exit(1)"],
    ids=["time", "memory", "crash"],
)
def test_a_parser_that_runs_away_is_stopped_and_the_next_document_is_read(monkeypatch, work):
    with monkeypatch.context() as patch, pytest.raises(TooCostly):
        patch.setattr(parsing, "CPU_SECONDS", 0.2)
        parse(eval, work)
    assert parse(read_articles, rss(HARBOUR)).articles
