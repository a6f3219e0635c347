"""Offers the harness's memory to array libraries through DLPack, without a copy."""

import ctypes
from typing import Any

from .memory import DTYPES, Block, Device

_CPU, _CUDA = 1, 2
_CAPSULE_NAME = b"dltensor"

_libc = ctypes.CDLL(None)
_libc.calloc.restype = ctypes.c_void_p
_new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))


class _ManagedTensor(ctypes.Structure):
    """DLManagedTensor, with the structures inside it written out."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


class Exporter:
    """What a library's `from_dlpack` takes. Booleans go as `bool_code`, since old libraries lack
    DLPack's own code for them."""

    def __init__(self, block: Block, device: Device, bool_code: int = 6) -> None:
        self._block = block
        self._device = device
        self._code = bool_code if block.dtype == "bool" else DTYPES[block.dtype][0]

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_CPU, 0) if self._device.gpu is None else (_CUDA, self._device.gpu)

    def __dlpack__(self, **_options: Any) -> Any:
        # The shape and strides follow the structure in one allocation, so `free` is its deleter.
        # A deleter written in Python could be called after the interpreter has shut down.
        block = self._block
        rank = len(block.shape)
        header_bytes = ctypes.sizeof(_ManagedTensor)
        address = _libc.calloc(1, header_bytes + 16 * rank)
        sizes = (ctypes.c_int64 * (2 * rank)).from_address(address + header_bytes)
        sizes[:] = [*block.shape, *block.element_strides()]
        tensor = _ManagedTensor.from_address(address)
        tensor.data = block.address
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        tensor.ndim = rank
        tensor.code, tensor.bits, tensor.lanes = self._code, 8 * block.item_bytes, 1
        tensor.shape = address + header_bytes
        tensor.strides = address + header_bytes + 8 * rank
        tensor.deleter = ctypes.cast(_libc.free, ctypes.c_void_p)
        return _new_capsule(address, _CAPSULE_NAME, None)
