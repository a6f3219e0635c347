"""Answers the harness's requests, which are JSON. A process is started in one of two ways:

    serve.py inspect
        Answers over a socket while bench plans a run: what a file defines, and its arrays' shapes.
    serve.py measure PROGRAM GPU THREADS
        Loads the bench program as a library and becomes its worker, which calls back into Python.
        GPU is the device's number, or "none".

It is Python that loads the harness, and not the reverse, since many Pythons have no shared library.
"""

import atexit
import ctypes
import faulthandler
import importlib
import json
import os
import signal
import struct
import sys
from contextlib import suppress
from typing import Any

from .memory import CPU, Device
from .requests import Requests

_SOCKET = 3
_LENGTH = struct.Struct("=Q")
_THREAD_VARIABLES = ("OMP", "MKL", "OPENBLAS", "NUMBA")


class Server:
    def __init__(self, device: Device) -> None:
        self._requests = Requests(device)
        self._reply = b""  # The harness reads it after the callback has returned.

    def answer(self, message: bytes) -> bytes:
        request = json.loads(message)
        name = request.pop("do")
        try:
            reply = {"result": getattr(self._requests, name)(**request)}
        except BaseException as error:
            # The harness has another way to go on after these, which shows any real fault again.
            is_quiet = name in ("outline", "begin_recording") or request.get("is_exact") is False
            reply = self._failure(error, is_quiet)
        return _encoded(reply)

    def inspect(self) -> None:
        with open(_SOCKET, "rb", closefd=False) as source, open(_SOCKET, "wb") as sink:
            while header := source.read(_LENGTH.size):
                reply = self.answer(source.read(_LENGTH.unpack(header)[0]))
                sink.write(_LENGTH.pack(len(reply)) + reply)
                sink.flush()

    def measure(self, program: str) -> None:
        # These use libraries that the harness has too. Python must get its own, which may be newer.
        for module in "bz2", "lzma", "ssl", "zlib":
            with suppress(ImportError):
                importlib.import_module(module)
        text, number = ctypes.c_char_p, ctypes.c_int64
        ctypes.CDLL(program).bench_serve_python(
            ctypes.CFUNCTYPE(ctypes.c_void_p, text)(
                lambda message: self._keep(self.answer(message))
            ),
            ctypes.CFUNCTYPE(ctypes.c_void_p, number)(self._run),
            ctypes.CFUNCTYPE(None, number)(lambda index: self._requests.case.replayed(index)),
        )

    def _run(self, index: int) -> int | None:
        """The timed call, which is why it is not a JSON request. It returns a reply if it fails."""
        try:
            self._requests.case.run(index)
        except BaseException as error:
            return self._keep(_encoded(self._failure(error, is_quiet=False)))
        return None

    def _failure(self, error: BaseException, is_quiet: bool) -> dict[str, Any]:
        # Code that cannot be recorded is launched directly instead.
        return {
            "error": self._requests.explain(error, is_quiet or self._requests.case.is_recording)
        }

    def _keep(self, reply: bytes) -> int | None:
        self._reply = reply
        return ctypes.cast(ctypes.c_char_p(reply), ctypes.c_void_p).value


def _encoded(reply: dict[str, Any]) -> bytes:
    return json.dumps(reply, ensure_ascii=False).encode(errors="replace")


def _prepare_child() -> None:
    """A child that kept the socket open would hide a crash of this process from bench."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_RDONLY), _SOCKET)


def main(words: list[str]) -> None:
    sys.stdout = sys.stderr
    sys.argv[1:] = []
    os.set_inheritable(_SOCKET, False)
    os.register_at_fork(after_in_child=_prepare_child)
    # It is for bench to end this process. Children would inherit a signal that is ignored outright.
    signal.signal(signal.SIGTERM, lambda *_: None)
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1)  # It is sent to a case that has run out of time.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if words[0] == "measure":
        program, gpu, threads = words[1:]
        os.environ.update({f"{name}_NUM_THREADS": threads for name in _THREAD_VARIABLES})
        Server(CPU if gpu == "none" else Device(int(gpu))).measure(program)
    else:
        Server(CPU).inspect()
    # An ordinary exit would wait for threads that the user's code has left running.
    atexit._run_exitfuncs()
    sys.stderr.flush()
    ctypes.CDLL(None).fflush(None)
    os._exit(0)
