"""Imports a user's file, and finds what it offers."""

import ast
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from . import errors, libraries
from .libraries import Library

PREFIX = "bench_"

Function = Callable[..., Any]


class UserFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.full_path = os.path.abspath(path)
        try:
            # Compiling the text itself avoids a stale .pyc, which would time other code than the
            # result records.
            source = Path(path).read_bytes()
            self.module = _run(compile(source, self.full_path, "exec", dont_inherit=True))
        except BaseException as error:
            errors.show(error)
            cause = errors.summary(error, [self.full_path])
            if isinstance(error, ImportError):
                cause += f" (the interpreter is {sys.executable}; --python chooses another)"
            raise errors.BadSource(f"cannot import {path}: {cause}") from None
        self.libraries = _libraries_in(ast.parse(source))

    def get(self, name: str) -> Any:
        return getattr(self.module, name, None)

    def bench_functions(self) -> dict[str, Function]:
        """By the names that results give them."""
        return {
            name.removeprefix(PREFIX): value
            for name, value in vars(self.module).items()
            if name.startswith(PREFIX) and name != PREFIX and callable(value)
        }

    def library_for(self, parameter: inspect.Parameter | None = None) -> Library:
        """The library whose arrays an argument gets."""
        annotation = repr(parameter.annotation) if parameter else ""
        for library in libraries.ALL:
            if re.search(rf"\b{library.name}\.", annotation):
                return library
        return self.libraries[0] if self.libraries else libraries.NUMPY

    def only_device(self, function: Function) -> str | None:
        """The one kind of device that the function's arrays can be on, if there is just one."""
        parameters = signature_of(function).parameters.values()
        annotated = {self.library_for(parameter) for parameter in parameters} - {self.library_for()}
        devices = {library.only_device for library in annotated or [self.library_for()]}
        return devices.pop() if len(devices) == 1 else None


def signature_of(function: Function) -> inspect.Signature:
    function = getattr(function, "forward", function)  # A PyTorch module hides its signature.
    try:
        return inspect.signature(function, eval_str=True)
    except NameError:  # An annotation names something that is imported only for type checkers.
        return inspect.signature(function)


def _run(code: Any) -> ModuleType:
    """Runs the code as a module that can import the files beside it."""
    path = Path(code.co_filename)
    name = re.sub(r"\W", "_", path.stem)
    folder = str(path.parent)
    if folder in sys.path:
        sys.path.remove(folder)
    # A file such as triton.py must not hide the package that it imports.
    is_taken = name in sys.modules or importlib.util.find_spec(name) is not None
    sys.path.insert(len(sys.path) if is_taken else 0, folder)
    while is_taken or name in sys.modules:
        name, is_taken = name + "_", False
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    working_folder = os.getcwd()
    try:
        exec(code, vars(module))
    finally:
        os.chdir(working_folder)
    return module


def _libraries_in(tree: ast.AST) -> list[Library]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module.partition(".")[0])
    if "triton" in names:
        names.add("torch")
    return [
        library
        for library in libraries.ALL
        if library.name in names and importlib.util.find_spec(library.name)
    ]
