"""The only channel to student code: length-prefixed msgpack, with arrays as raw bytes."""

import math
import os
import struct
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Any

import msgpack
import numpy as np

from regretkit.checks.calls import MAX_DEPTH, MAX_MESSAGE, Foreign, Raised, Seed, as_key
from regretkit.checks.given import DATA, MOST_ENTRIES, mapped

_LENGTH = struct.Struct("<I")
_SHAPES = [struct.Struct(f"<B{ndim}I") for ndim in range(MAX_DEPTH + 1)]
_FLOATS, _INTEGERS, _BOOLEANS, _COMPLEX, _SEED, _FOREIGN, _RAISED, _TAG = range(8)
_DTYPES: dict[int, np.dtype[Any]] = {
    _FLOATS: np.dtype("<f8"),
    _INTEGERS: np.dtype("<i8"),
    _BOOLEANS: np.dtype("u1"),
    _COMPLEX: np.dtype("<c16"),
}
_CODES = {"f": _FLOATS, "i": _INTEGERS, "u": _INTEGERS, "b": _BOOLEANS, "c": _COMPLEX}
# What msgpack has no type for crosses as a map of one of these to its contents.
_TUPLE, _SET, _NUMPY, _PYTHON, HANDLE = (msgpack.ExtType(_TAG, bytes([n])) for n in range(5))
_SCALARS = {type(None), bool, int, float, str}
REVIVED: dict[Any, Callable[[Any], Any]] = {
    _TUPLE: tuple,
    _SET: lambda items: set(map(as_key, items[:MOST_ENTRIES])),
    _NUMPY: lambda array: array[()],
    _PYTHON: lambda array: array.item(),
}
_MAX_EMPTY_EXTENT = 10_000
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
    struct.error,
)
_CHUNK = 65536
_SHAPES_KEPT = 256  # a closed loop sends the same few in every round


@dataclass(slots=True)
class _Tag:
    revive: Callable[[Any], Any]


class WireError(ValueError):
    """Bytes that are not a message."""


class TooLarge(WireError):
    """A message above the size cap."""


def unpack(payload: bytes) -> Any:
    """The value in `payload`, or WireError. Nothing is unpickled or evaluated."""
    try:
        return msgpack.unpackb(
            payload,
            ext_hook=_decode,
            object_pairs_hook=_revive,
            strict_map_key=False,
            max_map_len=MOST_ENTRIES,
            max_bin_len=0,
            timestamp=1,
        )
    except _DAMAGE as error:
        raise WireError(type(error).__name__) from None


def exactly(value: Any, lend: Callable[[Any], Any]) -> Any:
    """`value`, ready to cross with its tuples and numpy scalars. `lend` gets what is not data."""
    kind = type(value)
    if kind in _SCALARS or (kind is dict and not value):
        return value
    if kind is list or kind is tuple:  # as each step of an environment gives
        items = [item if type(item) in _SCALARS else exactly(item, lend) for item in value]
        return items if kind is list else {_TUPLE: items}

    def part(thing: Any) -> Any:
        if isinstance(thing, (np.number, np.bool_)):
            return {_NUMPY: np.asarray(thing)}
        is_numbers = not isinstance(thing, np.ndarray) or thing.dtype.kind in _CODES
        if not is_numbers:
            return exactly(thing.tolist(), lend)
        return thing if isinstance(thing, DATA) else lend(thing)

    def tagged(kind: type, items: list[Any]) -> Any:
        return items if kind is list else {_TUPLE if kind is tuple else _SET: items}

    return mapped(value, part, tagged)


class Channel:
    """Blocking, for speed. Whoever needs a deadline kills the process at the other end."""

    def __init__(self, reader: int, writer: int, cap: float = math.inf) -> None:
        self._reader, self._writer, self._cap = reader, writer, cap
        self._pending = bytearray()

    def send(self, payload: bytes) -> None:
        frame = _LENGTH.pack(len(payload)) + payload
        sent = os.write(self._writer, frame)
        while sent < len(frame):
            sent += os.write(self._writer, memoryview(frame)[sent:])

    def receive(self) -> Any:
        return unpack(self.read())

    def read(self) -> bytes:
        """The next message, still packed."""
        if not self._pending:  # nearly every message arrives whole, in one read
            chunk = os.read(self._reader, _CHUNK)
            if len(chunk) > 4 and _LENGTH.unpack_from(chunk)[0] == len(chunk) - 4 <= self._cap:
                return chunk[4:]
            self._pending += chunk
        self._fill(_LENGTH.size)
        (length,) = _LENGTH.unpack_from(self._pending)
        if length > self._cap:
            raise TooLarge(length)
        end = _LENGTH.size + length
        self._fill(end)
        payload = bytes(self._pending[_LENGTH.size : end])
        del self._pending[:end]
        return payload

    def close(self) -> None:
        os.close(self._reader)
        os.close(self._writer)

    def _fill(self, size: int) -> None:
        while len(self._pending) < size:
            chunk = os.read(self._reader, _CHUNK)
            if not chunk:
                raise EOFError
            self._pending += chunk


def encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        code, header, dtype = _header(value.dtype, value.shape)
        data = header + (value if dtype is None else value.astype(dtype)).tobytes()
        return tuple.__new__(msgpack.ExtType, (code, data))  # its own checks double the cost
    if isinstance(value, (complex, np.complexfloating)):
        return {_PYTHON: np.asarray(value)}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, (set, frozenset)):
        return {_SET: list(value)}
    if isinstance(value, Seed):
        return msgpack.ExtType(_SEED, struct.pack("<Q", value.value))
    if isinstance(value, (Foreign, Raised)):
        code = _FOREIGN if isinstance(value, Foreign) else _RAISED
        return msgpack.ExtType(
            code, "\0".join(f.replace("\0", " ") for f in astuple(value)).encode()
        )
    raise TypeError(f"{type(value).__name__} cannot cross to or from the sandbox")


@lru_cache(maxsize=_SHAPES_KEPT)
def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> tuple[int, bytes, Any]:
    """An array's code, the bytes before its data, and the type to convert it to, if any."""
    code = _CODES[dtype.kind]
    wanted = None if dtype == _DTYPES[code] else _DTYPES[code]
    return code, _SHAPES[len(shape)].pack(len(shape), *shape), wanted


@lru_cache(maxsize=_SHAPES_KEPT)
def _shape(header: bytes) -> tuple[tuple[int, ...], int]:
    """The shape that a header gives, and its number of entries."""
    shape = _SHAPES[header[0]].unpack(header)[1:]
    if 0 in shape and math.prod(filter(None, shape)) > _MAX_EMPTY_EXTENT:
        raise ValueError("an empty array with a huge shape")
    return shape, math.prod(shape)


def _revive(pairs: list[tuple[Any, Any]]) -> Any:
    if len(pairs) == 1 and type(pairs[0][0]) is _Tag:
        return pairs[0][0].revive(pairs[0][1])
    return {as_key(key): value for key, value in pairs}


def _decode(code: int, data: bytes) -> Any:
    if code <= _COMPLEX:
        start, dtype = 1 + 4 * data[0], _DTYPES[code]
        shape, size = _shape(data[:start])
        if size * dtype.itemsize != len(data) - start:
            raise ValueError("an array of another size than its shape")
        array = np.ndarray(shape, dtype, data, start)
        return array.astype(bool) if code == _BOOLEANS else array.copy()
    if code == _TAG:
        return _Tag(REVIVED[code, data])
    if code == _SEED:
        return Seed(*struct.unpack("<Q", data))
    texts = [text[: MAX_MESSAGE + 3] for text in data.decode().split("\0", 6)]
    return {_FOREIGN: Foreign, _RAISED: Raised}[code](*texts)


pack: Callable[[Any], bytes] = msgpack.Packer(default=encode).pack
