"""Loading each model once a process, and finding its files."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from graph.errors import ModelUnavailable

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Model = TypeVar("Model")

WINDOW = 512
"""The most tokens that a default model reads."""
RETRY_SECONDS = 60.0
"""How long a failure is remembered, so that an offline machine doesn't try a download on every call."""


@dataclass
class _Slot(Generic[Model]):
    lock: threading.Lock = field(default_factory=threading.Lock)
    model: Model | None = None
    failure: str = ""
    retry_at: float = float("-inf")
    is_promised: bool = False


class Shelf(Generic[Model]):
    """The loaded models of one kind. Threads that want the same model wait for a single load."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._slots: dict[Hashable, _Slot[Model]] = {}

    def __contains__(self, name: str) -> bool:
        """Whether that model is loaded."""
        return name in self._slots and self._slots[name].model is not None

    def promise(self, name: str) -> None:
        """Say that another thread will load that model."""
        self._slots.setdefault(name, _Slot()).is_promised = True

    def is_awaited(self, name: str) -> bool:
        """Whether it was promised, and is not loaded yet."""
        return name in self._slots and self._slots[name].is_promised and name not in self

    def get(self, name: str, load: Callable[[], Model]) -> Model:
        """The model of that name, loaded now if need be. Raises `ModelUnavailable`."""
        slot = self._slots.get(name) or self._slots.setdefault(name, _Slot())
        with slot.lock:
            if slot.model is not None:
                return slot.model
            if time.monotonic() < slot.retry_at:
                raise ModelUnavailable(slot.failure)
            try:
                slot.model = load()
            except Exception as error:  # the model libraries share no error type
                slot.failure = f"Could not load the {self._kind} {name!r}: {error}"
                slot.retry_at = time.monotonic() + RETRY_SECONDS
                raise ModelUnavailable(slot.failure) from error
            return slot.model

    def loaded(self) -> list[Model]:
        return [slot.model for slot in list(self._slots.values()) if slot.model is not None]


def announce(message: str) -> None:
    """Report progress on stderr, because stdout may be carrying a protocol."""
    print(message, file=sys.stderr, flush=True)


def disable_hub_telemetry() -> None:
    """Call before importing a Hugging Face library, which reads the setting once."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def local_file(model: str, filename: str, revision: str | None = None) -> Path | None:
    """A model's file, from its folder or the hub's cache, with no network call."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder / filename if (folder / filename).is_file() else None
    disable_hub_telemetry()
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. Asking the library would import its HTTP client, a tenth of a second.
    pinned = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "snapshots", revision or "", filename)
    if revision and pinned.is_file():
        return pinned
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(model, filename, revision=revision)
    except ValueError:  # neither a folder nor a well-formed hub name
        return None
    return Path(found) if isinstance(found, str) else None


def hub_file(model: str, filename: str, revision: str | None = None) -> Path:
    """A model's file, downloaded if it isn't on this machine."""
    if found := local_file(model, filename, revision):
        return found
    from huggingface_hub import hf_hub_download

    announce(f"Downloading {model} ({filename}) ...")
    return Path(hf_hub_download(model, filename, revision=revision))


def cache_root() -> Path:
    """Where the models that don't come straight from the hub are kept."""
    from platformdirs import user_cache_path

    root = os.environ.get("MEMORY_MODEL_CACHE") or user_cache_path("coherent-memory", appauthor=False)
    return Path(root).expanduser()


def word_pieces(path: Path) -> Tokenizer:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(WINDOW)
    tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
    return tokenizer


def has_weights(model: str) -> bool:
    """Whether a PyTorch model is on this machine."""
    names = ("model.safetensors", "pytorch_model.bin", "model.safetensors.index.json")
    return any(local_file(model, name) for name in names)


def well_formed(text: str) -> str:
    """The text with `?` for each half of a surrogate pair, which tokenizers refuse. Offsets are kept."""
    return text if text.isascii() else text.encode(errors="replace").decode()
