"""Parses what others send in a child process, which can be stopped and shares no GIL with the feeds."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar, cast

from newsweave.ingest.formats import Unreadable

Read = TypeVar("Read")

PROCESSES = 4
CPU_SECONDS = 5
CPU_SECONDS_A_MEGABYTE = 5
MEMORY_BYTES = 2**30
MEMORY_BYTES_A_BYTE = 20
_LENGTH_BYTES = 8

_places = threading.BoundedSemaphore(PROCESSES)
_idle: list["_Parser"] = []


class TooCostly(Unreadable):
    """The document needs more time or memory than its size warrants."""


def parse(read: Callable[[bytes], Read], document: bytes, *, small: int = 16 * 2**10) -> Read:
    """`read(document)`, where `read` can be pickled. Blocks, and raises `Unreadable`.

    JSON of up to `small` bytes is read in this thread, since that takes less time than handing it over.
    """
    if len(document) <= small and is_plain_json(document):
        return read(document)
    seconds = CPU_SECONDS + CPU_SECONDS_A_MEGABYTE * len(document) / 2**20
    with _places:
        parser = _take_parser()
        answer = parser.ask((read, document, seconds))
        _idle.append(parser)
    if isinstance(answer, Exception):
        raise answer
    return cast(Read, answer)


def is_plain_json(document: bytes) -> bool:
    """Unlike XML or gzip, it cannot grow as it is read."""
    return document.lstrip().startswith((b"[", b"{"))


class _Parser:
    def __init__(self) -> None:
        # In a session of its own, it gets no signal that is meant for the server. It ends with its input.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def ask(self, question: object) -> object:
        assert self.process.stdin
        assert self.process.stdout
        try:
            _write(self.process.stdin, question)
            return pickle.loads(_read(self.process.stdout))
        except (EOFError, OSError):
            self.close()
            raise TooCostly(
                "reading it takes too much time or memory: send smaller or simpler parts"
            ) from None

    def close(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def _take_parser() -> _Parser:
    with suppress(IndexError):
        while (parser := _idle.pop()).process.poll() is not None:
            parser.close()
        return parser
    return _Parser()


def _write(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message)
    pipe.write(len(data).to_bytes(_LENGTH_BYTES))
    pipe.write(data)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    if not length or len(data := pipe.read(length)) < length:
        raise EOFError
    return data


def _serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr
    if sys.platform != "win32":
        os.nice(10)
    with suppress(EOFError, BrokenPipeError, MemoryError):
        while True:
            _write(answers, _answer(*pickle.loads(_read(sys.stdin.buffer))))


def _answer(read: Callable[[bytes], object], document: bytes, seconds: float) -> object:
    if sys.platform != "win32":
        import resource

        # The signal ends the process, even inside a regular expression or a library's C.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        with suppress(ValueError, OSError):  # Where the system has no such limit, or a lower one.
            most = MEMORY_BYTES + MEMORY_BYTES_A_BYTE * len(document)
            resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    try:
        return read(document)
    except Unreadable as error:
        return error
    except MemoryError:
        raise
    except Exception as error:  # A library's own error may not survive pickling, and may quote the text.
        return Unreadable(f"it could not be read ({type(error).__name__})")


if __name__ == "__main__":
    _serve()
