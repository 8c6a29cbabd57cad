import gc
import logging
import os
import signal
import sys
from multiprocessing import active_children

import pytest

from newsweave.config.errors import SetupError, Unavailable
from newsweave.models.apart import apart
from newsweave.models.download import model_folder
from tests.support.system import eventually


def test_a_model_answers_logs_and_fails_from_its_own_process_which_ends_with_it(caplog):
    before = set(active_children())
    logger = apart(logging.getLogger, "newsweave.models")
    [process] = set(active_children()) - before
    logger.warning("Downloading %s", "it")
    assert [(each.message, each.process) for each in caplog.records] == [("Downloading it", process.pid)]
    with pytest.raises(RuntimeError, match="TypeError: level must be"):
        logger.log("no level", "text")
    assert logger.isEnabledFor(logging.ERROR) is True
    assert sys.platform != "linux" or os.sched_getscheduler(process.pid) == os.SCHED_IDLE
    del logger
    eventually(lambda: gc.collect() >= 0 and not process.is_alive())


def test_a_process_that_is_killed_is_an_outage_and_is_replaced():
    before = set(active_children())
    text = apart(str, "news")
    [process] = set(active_children()) - before
    os.kill(process.pid, signal.SIGKILL)
    with pytest.raises(Unavailable):
        text.upper()
    assert text.upper() == "NEWS"


def test_a_process_that_fails_to_load_again_is_still_an_outage(tmp_path):
    (weights := tmp_path / "weights").write_text("news")
    before = set(active_children())
    text = apart(weights.read_text)
    [process] = set(active_children()) - before
    weights.unlink()
    os.kill(process.pid, signal.SIGKILL)
    for cause in ("ended", "did not start again"):
        with pytest.raises(Unavailable, match=cause):
            text.upper()


def test_a_model_that_is_missing_says_so():
    with pytest.raises(SetupError, match="NEWSWEAVE_LLM_MODEL"):
        apart(model_folder, "/no/such/model", "llm_model")
