"""KernelBench's problems and solutions, as workloads and implementations.

A problem has `Model`, `get_inputs` and `get_init_inputs`, and a solution has `ModelNew`. Both
models are made after seeding PyTorch alike, which is how KernelBench gives them the same weights.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from .arguments import Offer
from .libraries import TORCH
from .memory import Device
from .user_file import Function, UserFile, signature_of
from .workload import Values, Workload

SOLUTION = "ModelNew"


def is_problem(file: UserFile) -> bool:
    return not file.get("inputs") and all(map(file.get, ("Model", "get_inputs", "get_init_inputs")))


class KernelBenchProblem(Workload):
    def __init__(self, file: UserFile) -> None:
        super().__init__(file)
        self._input_names: list[str] = []

    def implementations(self) -> dict[str, Function]:
        models = {name: self.file.get(name) for name in ("Model", SOLUTION) if self.file.get(name)}
        return models | super().implementations()

    def defaults(self) -> Values:
        return {}

    def make_inputs(self, params: Values) -> Mapping[str, Any]:
        values = self.file.get("get_inputs")()
        parameters = list(signature_of(self.file.get("Model")).parameters.values())[1:]
        names = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        names += [f"input{index}" for index in range(len(names), len(values))]
        self._input_names = names[: len(values)]
        return dict(zip(self._input_names, values, strict=True))

    def run_reference(self, offers: Mapping[str, Offer], is_exact: bool, device: Device) -> Any:
        return self.call_of(self.file.get("Model"), offers, device, is_exact)()

    def call_of(
        self, model_class: Any, offers: Mapping[str, Offer], device: Device, is_exact: bool = False
    ) -> Callable[[], Any]:
        """Makes a model, and returns its call on the case's inputs."""
        self.seed(self.case_seed)
        settings = self.file.get("get_init_inputs")()
        self.seed(self.case_seed)
        model = model_class(*settings).to(TORCH.device(device)).requires_grad_(False)
        if is_exact:
            model.double()
        tensor = inspect.Parameter(
            "_", inspect.Parameter.KEYWORD_ONLY, annotation=TORCH.module.Tensor
        )
        values = [offers[name](tensor) for name in self._input_names]
        return lambda: model(*values)
