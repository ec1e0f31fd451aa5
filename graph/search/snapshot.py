"""An index on disk: a line of JSON, then plain arrays. The seal of its graph copy holds its checksum."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np
import Stemmer
from numpy.typing import NDArray

from graph.errors import StoreError

FILE_NAME = "index"
FORMAT = 8
"""Raise it with any change to the columns, the terms or the traits, so that old files are rebuilt."""


def write(folder: Path, state: Mapping[str, Any]) -> None:
    leaves = dict(_flattened(state))
    arrays = {path: leaf for path, leaf in leaves.items() if isinstance(leaf, np.ndarray)}
    lists = {path: leaf for path, leaf in leaves.items() if path not in arrays}
    layouts = {path: (array.shape, array.dtype.str) for path, array in arrays.items()}
    try:
        with (folder / FILE_NAME).open("wb") as file:
            file.write(json.dumps([_version(), lists, layouts]).encode() + b"\n")
            for array in arrays.values():
                file.write(np.ascontiguousarray(array).data)
    except OSError as error:
        raise StoreError(f"The search index could not be saved in {folder}: {error}") from error


def read(folder: Path) -> dict[str, Any]:
    try:
        with (folder / FILE_NAME).open("rb") as file:
            version, leaves, layouts = json.loads(file.readline())
            if version != _version():
                raise StoreError(f"The search index in {folder} was saved by another release.")
            leaves |= {path: _read_array(file, *layout) for path, layout in layouts.items()}
    except (OSError, ValueError) as error:
        raise StoreError(f"The search index in {folder} is missing or damaged: {error}") from error
    state: dict[str, Any] = {}
    for path, leaf in leaves.items():
        *branches, name = path.split(".")
        node = state
        for branch in branches:
            node = node.setdefault(branch, {})
        node[name] = leaf
    return state


def _read_array(file: BufferedReader, shape: list[int], kind: str) -> NDArray[Any]:
    """Unlike `np.load`'s, this array owns its memory, so it can grow in place."""
    array = np.empty(shape, kind)
    if file.readinto(array.reshape(-1).data) != array.nbytes:
        raise ValueError("it ends too soon")
    return array


def _version() -> str:
    return f"{FORMAT} {Stemmer.version()}"


def _flattened(state: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in state.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
