"""Runs a model in a process of its own, on the time that requests leave.

A thread cannot be given so low a priority: it would lose its core while it holds the GIL.
"""

import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar, cast

from newsweave.config.errors import SetupError, Unavailable

P = ParamSpec("P")
M = TypeVar("M")
_PR_SET_THP_DISABLE = 41


def apart(load: Callable[P, M], *args: P.args, **kwargs: P.kwargs) -> M:
    """Stands in for the methods of what `load` returns, for one thread at a time. Blocks while it loads.

    The process lasts as long as the stand-in. If it dies, the call in hand raises `Unavailable`, and the
    next starts another.
    """
    return cast(M, _StandIn(partial(load, *args, **kwargs)))


def give_way() -> None:
    """Lets this thread, and those that it starts, run only on a core that nothing else wants."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.nice(19)
        # A thread that is merely nice finishes its time slice, for which a request waits at every wake.
        if sys.platform == "linux":
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


class _StandIn:
    def __init__(self, load: Callable[[], object]) -> None:
        self._load = load
        self._start()

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def _call(self, method: str, *args: object) -> Any:
        if self._pipe.closed:
            try:
                self._start()
            except RuntimeError as error:  # It loaded before, so this is no fault of the job in hand.
                raise Unavailable(f"A model's process did not start again: {error}") from error
        return self._ask((method, args))

    def _start(self) -> None:
        spawner = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawner.Pipe()
        with theirs:
            spawner.Process(target=_serve, args=(theirs,), daemon=True).start()
        try:
            self._ask(self._load)
        except BaseException:
            self._pipe.close()
            raise

    def _ask(self, question: object) -> Any:
        try:
            self._pipe.send(question)
            while isinstance(answer := self._pipe.recv(), logging.LogRecord):
                if (logger := logging.getLogger(answer.name)).isEnabledFor(answer.levelno):
                    logger.handle(answer)
        except (EOFError, OSError):
            self._pipe.close()
            raise Unavailable("A model's process ended, perhaps for lack of memory") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


class _Answers(QueueHandler):
    """Log records go the same way as answers, so that the service writes them in its own format."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__(cast(Any, pipe))
        self._pipe = pipe
        self._sending = threading.Lock()

    def enqueue(self, record: object) -> None:
        with self._sending:
            self._pipe.send(record)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    give_way()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    answers = _Answers(pipe)
    logging.basicConfig(handlers=[answers], format="%(message)s", force=True)
    logging.getLogger("newsweave").setLevel(logging.DEBUG)
    with suppress(EOFError, OSError):
        model = _attempt(pipe.recv())
        _stop_huge_pages()
        answers.enqueue(model if isinstance(model, Exception) else None)
        while True:
            method, args = pipe.recv()
            answers.enqueue(_attempt(getattr(model, method), *args))


def _attempt(work: Callable[..., object], *args: object) -> object:
    """The result or the error. A library's own errors may not survive pickling."""
    try:
        return work(*args)
    except (SetupError, Unavailable) as error:
        return error
    except Exception as error:
        plain = RuntimeError(f"{type(error).__name__}: {error}")
        plain.add_note(traceback.format_exc())
        return plain


def _stop_huge_pages() -> None:
    """Linux would slowly fill the gaps that loading left in the heap, to make huge pages of them."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def _end_with_parent() -> None:
    """Even in the middle of a download."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
