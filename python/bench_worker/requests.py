"""What the harness can ask. Each public method of `Requests` is one request."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from . import errors, kernelbench, libraries
from .arguments import Offer, bind_by_name
from .binding import Binder, Binding
from .case import Case
from .errors import BadSource
from .kernelbench import KernelBenchProblem
from .memory import CPU, Block, Device
from .user_file import PREFIX, UserFile
from .workload import Values, Workload

# The modules whose versions a result records, if the code has imported them.
_NOTABLE = ("numpy", "scipy", "torch", "triton", "jax", "cupy", "numba", "onnxruntime", "openvino")


class Requests:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._files: dict[str, UserFile | BadSource] = {}
        self._workloads: dict[str, Workload] = {}
        self.case = Case(device, 0)

    # These are asked while a run is planned.

    def functions(self, path: str) -> list[Values]:
        file = self._file(path)
        found = _listing(file, file.bench_functions())
        if file.get(kernelbench.SOLUTION):
            found.append({"name": Path(path).stem, "function": kernelbench.SOLUTION})
        if not found:
            raise BadSource(f"{path} has no function whose name starts with {PREFIX}")
        return found

    def describe(self, path: str) -> Values:
        workload = self._workload(path)
        return workload.describe() | {
            "functions": _listing(workload.file, workload.implementations())
        }

    def outline(self, path: str, params: Values) -> list[Values]:
        return self._workload(path).outline(params)

    def work(self, path: str, params: Values) -> Values:
        return self._workload(path).work(params)

    # These are about a workload's case.

    def draw(self, path: str, params: Values, seed: int, is_of_case: bool) -> Values:
        return self._workload(path).draw(params, seed, is_of_case)

    def reference(self, path: str, inputs: list[Values], is_exact: bool) -> list[Values]:
        blocks = [Block(**block) for block in inputs]
        return self._workload(path).reference(blocks, is_exact, self._device)

    def forget_answers(self, path: str) -> None:
        self._workload(path).forget_answers()

    # These are about an implementation's case.

    def load(self, path: str) -> None:
        self._file(path)

    def open(self, stream: int) -> None:
        self.case = Case(self._device, stream)
        self.case.open()

    def bind(
        self, path: str, function: str, workload: str | None, arrays: list[Values], values: Values
    ) -> Values:
        file = self._file(path)
        owner = self._workload(workload) if workload else None
        values = values | (owner.others if owner else {})
        blocks = [Block(**block) for block in arrays]
        binder = self._binder(file, function, owner)
        binding = Binding(file, function, binder, blocks, values, self._device)
        index = self.case.add(binding)
        return {"index": index, "uses_jax": binding.uses_jax, "returns": binding.returns_outputs}

    def redo_set_up(self) -> None:
        self.case.redo_set_up()

    def collect(self) -> list[tuple[int, int, int]]:
        return self.case.collect()

    def begin_recording(self) -> int:
        return self.case.begin_recording()

    def end_recording(self) -> None:
        self.case.end_recording()

    def close(self) -> None:
        self.case.close()
        self.case = Case(self._device, 0)

    def versions(self) -> dict[str, str]:
        modules = {name: sys.modules[name] for name in _NOTABLE if name in sys.modules}
        versions = {
            name: str(getattr(module, "__version__", "")) for name, module in modules.items()
        }
        return {"python": sys.version.split()[0]} | versions

    def explain(self, error: BaseException, is_quiet: bool) -> Values:
        """What the harness is told of an error. The user is also shown its traceback."""
        if isinstance(error, errors.Problem):
            return {"kind": error.kind, "message": str(error)}
        frames = errors.frames_of(error)
        # PyTorch raises this too, for faults that are no reason to skip a case.
        is_deliberate = bool(frames) and "raise" in (frames[-1].line or "")
        if isinstance(error, NotImplementedError) and is_deliberate:
            return {"kind": "skip", "message": str(error) or "it raises NotImplementedError"}
        if self._device == CPU and any("/triton/runtime/" in frame.filename for frame in frames):
            return {"kind": "skip", "message": "Triton runs only on a GPU"}
        if not is_quiet:
            errors.show(error)
        return {"kind": "failure", "message": errors.summary(error, self._user_paths())}

    def _user_paths(self) -> list[str]:
        return [file.full_path for file in self._files.values() if isinstance(file, UserFile)]

    def _file(self, path: str) -> UserFile:
        key = str(Path(path).resolve())
        if key not in self._files:
            try:
                self._files[key] = UserFile(path)
            except BadSource as error:
                self._files[key] = error
            for library in libraries.imported():
                library.use(self._device, self.case.stream)
        file = self._files[key]
        if isinstance(file, BadSource):
            raise file
        return file

    def _workload(self, path: str) -> Workload:
        if path not in self._workloads:
            file = self._file(path)
            kind = KernelBenchProblem if kernelbench.is_problem(file) else Workload
            self._workloads[path] = kind(file)
        return self._workloads[path]

    def _binder(self, file: UserFile, function: str, workload: Workload | None) -> Binder:
        if function.startswith(PREFIX):
            return partial(bind_by_name, file.get(function), f"{file.path}: {function}")
        if not isinstance(workload, KernelBenchProblem):
            raise BadSource(f"{file.path}: {function} is for a KernelBench problem, and no other")

        def bind(offers: Mapping[str, Offer], _inputs: list[str]) -> Callable[[], Any]:
            return workload.call_of(file.get(function), offers, self._device)

        return bind


def _listing(file: UserFile, functions: Mapping[str, Any]) -> list[Values]:
    return [
        {
            "name": name,
            "function": PREFIX + name if file.get(PREFIX + name) is function else name,
            "device": file.only_device(function),
        }
        for name, function in functions.items()
    ]
